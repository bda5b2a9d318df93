"""A sample of a core model as an ISA file, for the tests that change or fuzz pseudocode."""

import json
import subprocess

OPCODES = """
S_MOV_B32 S_MOVK_I32 S_ADD_CO_U32 S_ADD_CO_CI_U32 S_SUB_CO_U32 S_SUB_CO_CI_U32 S_ADD_CO_I32 S_MUL_I32 S_MIN_I32
S_MAX_U32 S_ABSDIFF_I32 S_AND_B32 S_OR_B64 S_XNOR_B32 S_AND_NOT1_B32 S_LSHL_B32 S_ASHR_I64 S_BFE_U32 S_BFM_B32
S_BCNT1_I32_B32 S_CSELECT_B32 S_CMOV_B32 S_CMP_EQ_U32 S_CMP_LT_I32 S_BITCMP1_B32 S_QUADMASK_B32 S_WQM_B32
S_LSHL2_ADD_U32 S_ADD_F32 S_AND_SAVEEXEC_B64 S_CBRANCH_SCC1 S_SWAPPC_B64 V_MOV_B32 V_CNDMASK_B32 V_ADD_NC_U32
V_SUBREV_NC_U32 V_ADD_CO_U32 V_ADD_CO_CI_U32 V_SUB_CO_CI_U32 V_ADD3_U32 V_XAD_U32 V_LSHL_OR_B32 V_MUL_LO_U32
V_MUL_HI_U32 V_MAD_U32_U24 V_MIN_U32 V_MED3_I32 V_SAD_U8 V_SAD_U32 V_MSAD_U8 V_LERP_U8 V_AND_B32 V_XOR_B32 V_NOT_B32
V_LSHLREV_B32 V_ASHRREV_I32 V_LSHLREV_B64 V_BFE_U32 V_BFI_B32 V_ALIGNBIT_B32 V_PERM_B32 V_BFREV_B32 V_CLZ_I32_U32
V_BCNT_U32_B32 V_ADD_NC_U16 V_ADD_F32 V_SUB_F32 V_MUL_F16 V_FMA_F32 V_FMAC_F32 V_MAX_NUM_F32 V_TRUNC_F32 V_ADD_F64
V_CUBESC_F32 V_CVT_F32_I32 V_CVT_U32_F32 V_CVT_F16_F32 V_CMP_EQ_U32 V_CMP_LT_F32 V_CMP_NGE_F32 V_CMPX_LT_I32
V_PK_ADD_U16 V_PK_ADD_F16 GLOBAL_LOAD_B32 GLOBAL_STORE_B32 GLOBAL_ATOMIC_ADD_U32 DS_LOAD_B32 DS_STORE_B32
DS_CMPSTORE_RTN_B32
""".split()


def records(qcode, *arguments):
    printed = subprocess.run([qcode, *arguments, "--json"], capture_output=True, text=True, check=True).stdout
    return [json.loads(line) for line in printed.splitlines()]


def sample_of_rdna4(qcode):
    entries = {record["op"]: record for record in records(qcode, "list", "core-rdna4")}
    text = "qcode-isa 1\nname core-sample\nlike rdna4\n"
    for op in OPCODES:
        (shown,) = records(qcode, "show", f"core-rdna4:{op}")
        text += f"instruction {op} {entries[op]['format']} {entries[op]['opcode']}\n  code\n"
        text += "".join(f"    {line}\n" for line in shown["pseudocode"].splitlines())
    return text + "end\n"
