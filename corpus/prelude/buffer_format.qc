// The data formats of buffers. In memory an element has up to four channels. In registers it has four
// components, of 32 bits or for D16 of 16. A format is { kind, layout }, numbered as CDNA's NFMT and DFMT.

@define
@source the manuals' tables of data formats
KIND_UNORM = 0U;
KIND_USCALED = 2U;
KIND_UINT = 4U;
KIND_SINT = 5U;
is_float_kind = lambda(kind) (kind > KIND_SINT);
is_integer_kind = lambda(kind) (kind == KIND_UINT || kind == KIND_SINT);
is_signed_kind = lambda(kind) (kind[0]);

// The bits of each channel, a byte each with X lowest. A layout's name lists them from the top down.
layout_sizes = lambda(layout) (
    array(0U, 0x08U, 0x10U, 0x0808U, 0x20U, 0x1010U, 0x0a0b0bU, 0x0b0b0aU, 0x0a0a0a02U, 0x020a0a0aU, 0x08080808U,
          0x2020U, 0x10101010U, 0x202020U, 0x20202020U, 0U)[layout]);

// RDNA numbers the formats in one row: each layout in turn, with the kinds that it has.
format_of_number = lambda(number) (
    firsts = array(0U, 1U, 7U, 14U, 20U, 23U, 30U, 31U, 32U, 36U, 42U, 48U, 51U, 58U, 61U, 64U);
    passed = 0U;
    for i in 1 : 15 do
        passed += 32'U(number >= firsts[i])
    endfor;
    layout = 4'U(passed);
    kind = number - firsts[layout];
    sizes = layout_sizes(layout);
    if sizes[7 : 0] == 32U || (layout == 8U && kind >= 2U) then
        kind += layout == 8U ? 2U : KIND_UINT
    elsif layout == 6U || layout == 7U then
        kind = 7U
    endif;
    { kind[2 : 0], layout });

FORMAT_KIND = 32'U(BUFFER_FORMAT[6 : 4]);
FORMAT_SIZES = layout_sizes(BUFFER_FORMAT[3 : 0]);
FORMAT_BYTES = (FORMAT_SIZES * 0x01010101U) >> 27U;
channel_size = lambda(channel) (32'U(FORMAT_SIZES[channel * 8U +: 8]));
channel_start = lambda(channel) (32'U((FORMAT_SIZES * 0x01010100U)[channel * 8U +: 8]));
channel_mask = lambda(size) (~(0xffffffffU << size));
// 0 and 1 are those constants, and 4 to 7 are the channels.
component_selector = lambda(component) (IS_TYPED ? component + 4U : 32'U(SBASE[107 : 96][component * 3U +: 3]));
IS_D16 = 1'0U;
COMPONENT_BITS = IS_D16 ? 16 : 32;
COMPONENT_ONE = is_integer_kind(FORMAT_KIND) ? 1U : 32'U(bits(power_of_two(IS_D16 ? 16'0.0 : 0.0F, 0)))

@define
@op ?(T)BUFFER_*_D16_*
IS_D16 = 1'1U

@define
@isa rdna
BUFFER_FORMAT = format_of_number(IS_TYPED ? 32'U(FORMAT) : 32'U(SBASE[113 : 108]))

// RDNA2 has the same formats in the same order, but with gaps for kinds that the packed layouts lack.
@define
@isa gfx10
@source the manual's table of data formats
without_gaps = lambda(number) (
    if number < 30U then
        return number
    elsif number >= 48U then
        return number < 78U ? number - 14U : 0U
    endif;
    number == 36U ? 30U : number >= 43U && number < 46U ? number - 12U : 0U);
BUFFER_FORMAT = format_of_number(without_gaps(IS_TYPED ? 32'U(FORMAT) : 32'U(SBASE[114 : 108])))

@define
@isa cdna
BUFFER_FORMAT = IS_TYPED ? FORMAT : { SBASE[110 : 108], SBASE[114 : 111] }

@define
@source the manuals' sections on buffer data, and the usual meaning of these formats
@evidence measured: gfx1100 and gfx1201
@given formats ignore MODE
truncated_to_f16 = lambda(x) (is_nan(x) ? quieted(moved_nan(16'0.0, x)) : ieee_convert(16'0.0, x, TOWARD_ZERO));
largest_of_kind = lambda(size, kind) (channel_mask(size - 32'U(is_signed_kind(kind))));

// `like` is the f16 or f32 that a component is. Floats of 10 and 11 bits are the top of an f16 without its sign.
decoded_channel = outlined(lambda(raw, size, kind, like) (
    integer = is_signed_kind(kind) ? signext_from_bit(raw, size) : 32'I(raw);
    if is_integer_kind(kind) then
        return 32'U(integer)
    elsif size == 32U then
        return width(like) == 32 ? raw : 32'U(bits(truncated_to_f16(raw.f32)))
    elsif is_float_kind(kind) then
        half = 16'F(size == 16U ? raw : raw << (15U - size));
        return 32'U(bits(width(like) == 32 ? float_widen(like, half) : half))
    endif;
    most = 32'I(largest_of_kind(size, kind));
    normalises = kind < KIND_USCALED;
    numerator = ieee_convert(0.0, normalises && integer < -most ? -most : integer, NEAREST);
    quotient = ieee_divide(numerator, ieee_convert(0.0, normalises ? most : 1, NEAREST), NEAREST);
    32'U(bits(ieee_convert(like, quotient, NEAREST)))));

encoded_float = lambda(x, size) (
    half = bits(truncated_to_f16(x));
    size == 16U ? 32'U(half) : sign(x) && !is_nan(x) ? 0U : 32'U(half[14 : 0]) >> (15U - size));

// `component` has 16 or 32 bits.
encoded_channel = outlined(lambda(component, size, kind) (
    x = width(component) == 32 ? component.f32 : float_widen(0.0F, component.f16);
    integer = is_signed_kind(kind) ? 32'I(width(component) == 32 ? component.i32 : component.i16) : 32'I(32'U(component));
    most = 32'I(largest_of_kind(size, kind));
    if size == 32U then
        return is_integer_kind(kind) ? 32'U(integer) : bits(x)
    elsif is_float_kind(kind) then
        return encoded_float(x, size)
    elsif kind == KIND_UINT then
        return 32'U(integer) > 32'U(most) ? 32'U(most) : 32'U(integer)
    elsif kind != KIND_SINT then
        // The scaled kinds are stored as normalised ones. With 2 bits and a sign, a half rounds away from zero.
        product = ieee_multiply(ieee_convert(0.0, x, NEAREST), ieee_convert(0.0, most, NEAREST), NEAREST);
        is_half_way = most == 1 && ieee_equal(abs(x), 0.5F);
        integer = is_half_way ? (sign(x) ? -1 : 1) : ieee_to_signed(ieee_integral(product, NEAREST))
    endif;
    least = !is_signed_kind(kind) ? 0 : kind == KIND_SINT ? -most - 1 : -most;
    32'U(clamp_integer(integer, least, most)) & channel_mask(size)))

@define
@source the manuals' sections on buffer data and range checking
// An element is in range or out of it as a whole.
ELEMENT_IS_HELD = buffer_holds(BUFFER_OFFSET, FORMAT_BYTES);
element_address = lambda(byte) (buffer_address(BUFFER_OFFSET + 32'U(byte)));

load_element = lambda() (
    element = 128'B(0);
    if ELEMENT_IS_HELD && FORMAT_BYTES == 1U then
        element[7 : 0] = load("GLOBAL", element_address(0), 8)
    elsif ELEMENT_IS_HELD && FORMAT_BYTES == 2U then
        element[15 : 0] = load("GLOBAL", element_address(0), 16)
    endif;
    for i in 0 : 3 do
        if ELEMENT_IS_HELD && FORMAT_BYTES >= 32'U(i * 4 + 4) then
            element[i * 32 +: 32] = load("GLOBAL", element_address(i * 4), 32)
        endif
    endfor;
    element);

load_component = lambda(component) (
    like = IS_D16 ? 16'0.0 : 0.0F;
    selector = component_selector(component);
    channel = selector & 3U;
    size = channel_size(channel);
    raw = load_element()[channel_start(channel) +: 32].u32 & channel_mask(size);
    if selector == 1U then
        return COMPONENT_ONE
    endif;
    selector < 4U || size == 0U ? 0U : decoded_channel(raw, size, FORMAT_KIND, like));

// Stores a whole number of bytes, from 1 to 16, of an element.
store_element_bytes = lambda(start, bytes, value) (
    if ELEMENT_IS_HELD && bytes == 1U then
        store("GLOBAL", element_address(start), value[7 : 0])
    elsif ELEMENT_IS_HELD && bytes == 2U then
        store("GLOBAL", element_address(start), value[15 : 0])
    endif;
    for i in 0 : width(value) / 32 - 1 do
        if ELEMENT_IS_HELD && bytes >= 32'U(i * 4 + 4) then
            store("GLOBAL", element_address(start + 32'U(i * 4)), value[i * 32 +: 32])
        endif
    endfor);

// One channel, leaving the others as they are.
store_channel = lambda(channel, value) (
    size = channel_size(channel);
    start = channel_start(channel);
    raw = encoded_channel(IS_D16 ? value[15 : 0] : value[31 : 0], size, FORMAT_KIND);
    if size % 8U == 0U then
        store_element_bytes(start / 8U, size / 8U, raw)
    elsif ELEMENT_IS_HELD then
        others = load("GLOBAL", element_address(0), 32) & ~(channel_mask(size) << start);
        store("GLOBAL", element_address(0), others | (raw << start))
    endif)

@define
@source the RDNA manuals' sections on buffer data
// Captures confirm only the straight and the reversed order of selectors, and show that the others differ from this.
assume_store_routing = lambda() (
    if !IS_TYPED then
        assume("a formatted store fills a channel from the first component that selects it, and otherwise with 0")
    endif);
missing_component = lambda(components) (zero_bits(COMPONENT_BITS));

store_element = lambda(components) (
    assume_store_routing();
    element = 128'B(0);
    for channel in 0 : 3 do
        value = zero_bits(COMPONENT_BITS);
        for step in 0 : 3 do
            component = 3 - step;
            start = component * COMPONENT_BITS;
            if component_selector(32'U(component)) == 32'U(channel + 4) then
                value = start < width(components) ? components[start +: COMPONENT_BITS] : missing_component(components)
            endif
        endfor;
        if component_selector(32'U(channel)) == 1U then
            value = COMPONENT_ONE[0 +: COMPONENT_BITS]
        endif;
        size = channel_size(32'U(channel));
        raw = size == 0U ? 0U : encoded_channel(value, size, FORMAT_KIND);
        element |= 128'B(raw) << channel_start(32'U(channel))
    endfor;
    store_element_bytes(0U, FORMAT_BYTES, element))

// X stands in for the components that the instruction lacks.
@define
@isa gfx12
@evidence measured: gfx1201
missing_component = lambda(components) (components[0 +: COMPONENT_BITS])
