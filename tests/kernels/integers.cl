// Integer arithmetic. Each "case:" line says how the kernel after it is launched: see tests/support/kernel_suite.py.

// case: in=words out=16
KERNEL(divide_32, u32, u32) {
    FOR_EACH(i) {
        u32 a = in[2 * i], b = in[2 * i + 1] >> (a & 31);
        b += b == 0;
        i32 divisor = (a & 32 ? -b : b) == ~0U && a == 1U << 31 ? 1 : (i32)(a & 32 ? -b : b);
        out[4 * i] = a / b;
        out[4 * i + 1] = a % b;
        out[4 * i + 2] = (u32)((i32)a / divisor);
        out[4 * i + 3] = (u32)((i32)a % divisor);
    }
}

// case: in=words out=32
KERNEL(divide_64, u64, u64) {
    FOR_EACH(i) {
        u64 a = in[2 * i], b = in[2 * i + 1] >> (a >> 7 & 63);
        b += b == 0;
        i64 divisor = (a & 1 ? -b : b) == ~0UL && a == 1UL << 63 ? 1 : (i64)(a & 1 ? -b : b);
        out[4 * i] = a / b;
        out[4 * i + 1] = a % b;
        out[4 * i + 2] = (u64)((i64)a / divisor);
        out[4 * i + 3] = (u64)((i64)a % divisor);
    }
}

// The operands are the same in every lane, so the scalar unit does the work.
// case: in=words out=40 n=24 groups=24 threads=1
KERNEL(scalar_arithmetic, u64, u64) {
    u32 i = group_id(0);
    u64 a = in[2 * i], b = in[2 * i + 1] >> (a & 63) | 1;
    u32 x = (u32)a, y = (u32)b;
    out[5 * i] = a / b + (x % y) + (u64)((i64)a >> (y & 63));
    out[5 * i + 1] = a * b - (a < b ? a : b) + (u32)((i32)x < (i32)y ? x : y);
    out[5 * i + 2] = (u64)__builtin_popcountl(a) + (u64)__builtin_clzl(b) * 64 + (u64)__builtin_ctz(y) * 4096;
    out[5 * i + 3] = __builtin_bitreverse64(a) ^ ~(a | b) ^ (x >> 7 & 0x1ff) ^ (u64)(i8)x;
    out[5 * i + 4] = (u64)((i64)(i32)x * (i32)y) + (u32)(f32)(x >> 9) + (u32)(i32)((f32)(i16)y * 0.75f + 3.0f);
}

// case: in=words out=24
KERNEL(divide_by_constants, u64, u64) {
    FOR_EACH(i) {
        u64 a = in[i];
        out[3 * i] = a / 1000000007 + (u64)((i64)a % 10);
        out[3 * i + 1] = (u32)a / 7 + (u64)((i32)a / -13);
        out[3 * i + 2] = (u64)((u16)a / ((u8)(a >> 20) + 1)) + (u64)((i8)a % 5);
    }
}

// case: in=words out=32
KERNEL(bit_tricks, u32, u32) {
    FOR_EACH(i) {
        u32 a = in[2 * i], b = in[2 * i + 1], count = b & 31;
        GLOBAL u32 *to = out + 8 * i;
        to[0] = (u32)__builtin_popcount(a) + (a ? (u32)__builtin_clz(a) : 32) * 64;
        to[1] = a ? (u32)__builtin_ctz(a) : ~0U;
        to[2] = __builtin_bitreverse32(a);
        to[3] = __builtin_bswap32(a);
        to[4] = __builtin_rotateleft32(a, count);
        to[5] = (a & b) | (~a & in[i]);
        to[6] = a >> count & ((1U << (b >> 8 & 15)) - 1);
        to[7] = (u32)((i32)(a << 9) >> 20) ^ (b << 16 | a >> 24);
    }
}

// case: in=words out=40
KERNEL(wide_arithmetic, u64, u64) {
    FOR_EACH(i) {
        u64 a = in[2 * i], b = in[2 * i + 1];
        unsigned __int128 product = (unsigned __int128)a * b + ((unsigned __int128)b << 64 | a);
        out[5 * i] = (u64)product;
        out[5 * i + 1] = (u64)(product >> 64);
        out[5 * i + 2] = (a << (b & 63)) ^ (a >> (b >> 8 & 63)) ^ (u64)((i64)a >> (b >> 16 & 63));
        out[5 * i + 3] = (i64)a < (i64)b ? a - b : b - a;
        out[5 * i + 4] = (u64)((i64)(i32)a * (i32)b) + b;
    }
}

// case: in=words out=24
KERNEL(saturate_and_clamp, u32, u32) {
    FOR_EACH(i) {
        u32 a = in[2 * i], b = in[2 * i + 1];
        GLOBAL u32 *to = out + 6 * i;
        to[0] = __builtin_elementwise_add_sat(a, b);
        to[1] = __builtin_elementwise_sub_sat(a, b);
        to[2] = (u32)__builtin_elementwise_add_sat((i32)a, (i32)b);
        to[3] = (u32)__builtin_elementwise_sub_sat((i32)a, (i32)b);
        to[4] = (u32)__builtin_elementwise_min(__builtin_elementwise_max((i32)a >> 20, -100), 900);
        to[5] = (a & 0xffffff) * (b & 0xffffff) + (a > b ? a - b : b - a);
    }
}

// case: in=words out=8
KERNEL(bytes_and_shorts, u8, u8) {
    FOR_EACH(i) {
        i8 a = (i8)in[3 * i];
        u8 b = in[3 * i + 1];
        i16 c = ((GLOBAL const i16 *)in)[i];
        out[8 * i] = (u8)(a * b);
        out[8 * i + 1] = (u8)(a >> (b & 7));
        out[8 * i + 3] = a < c ? b : (u8)(c >> 8);
        ((GLOBAL i16 *)out)[4 * i + 2] = (i16)(c * a + b);
        ((GLOBAL u16 *)out)[4 * i + 3] = (u16)((u16)c >> (b & 15));
    }
}

typedef VECTOR(i16, 4) i16x4;
typedef VECTOR(u16, 4) u16x4;
typedef VECTOR(u8, 8) u8x8;

// case: in=words out=24
KERNEL(packed_integers, u16x4, u16x4) {
    FOR_EACH(i) {
        u16x4 a = in[2 * i], b = in[2 * i + 1];
        i16x4 least = __builtin_elementwise_min(BITS(i16x4, a), BITS(i16x4, b.yxwz));
        u8x8 bytes = BITS(u8x8, a).s76103254 + BITS(u8x8, b);
        out[3 * i] = a * b + (a >> (b & (u16)15)) - b.wzyx;
        out[3 * i + 1] = BITS(u16x4, least) ^ __builtin_elementwise_add_sat(a, b);
        out[3 * i + 2] = BITS(u16x4, bytes);
    }
}

// case: in=words out=8
KERNEL(byte_dot_products, u8, i32) {
    FOR_EACH(i) {
        i32 with_sign = 7, without = 9;
        for (u32 k = 0; k < 4; k++) {
            with_sign += (i8)in[8 * i + k] * (i8)in[8 * i + 4 + k];
            without += in[8 * i + k] * in[8 * i + 4 + k];
        }
        out[2 * i] = with_sign;
        out[2 * i + 1] = without;
    }
}

static CONSTANT u32 crc_nibbles[16] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
                                       0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                                       0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};

// case: in=words out=4
KERNEL(checksum_by_table, u8, u32) {
    FOR_EACH(i) {
        u32 crc = crc_nibbles[n & 15];
        for (u32 k = 0; k < 12; k++)
            crc = crc >> 4 ^ crc_nibbles[(crc ^ (u32)in[6 * i + k / 2] >> k % 2 * 4) & 15];
        out[i] = crc;
    }
}
