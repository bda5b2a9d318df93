/* The commands that only a helper program runs. They are described here, because `qcode` itself checks their
 * options and gives their help, man page and completions. */
#include "cli/commands.h"
#include "cli/import.h"
#include "cli/proving.h"

static const qc_option fetch_options[] = {
    {"sources", 0, "FILE", "take the addresses from lines of 'ISA SHA256 ADDRESS'"},
    {"timeout", 0, "SECONDS", "how long to wait for a silent server (default: 30)"},
    QC_REPLACE_OPTION,
    QC_CORPUS_OPTION,
    {0},
};

const qc_command qc_fetch_command = {
    .name = "fetch",
    .usage = "[ISA...] [--sources FILE] [--timeout SECONDS]",
    .summary = "Download manuals from AMD and import them",
    .example = "qcode fetch rdna3.5 rdna4",
    .most_arguments = QC_ANY_NUMBER,
    .options = fetch_options,
    .helper = QC_FETCH_PROGRAM,
};

const qc_command qc_browse_command = {
    .name = "browse",
    .usage = "[WORD...]",
    .summary = "Search and read the reference in the terminal",
    .example = "qcode browse leading zeros",
    .most_arguments = QC_ANY_NUMBER,
    .options =
        (const qc_option[]){{"isa", 0, "ISA", "search this ISA; may be repeated"}, QC_CORPUS_OPTION, {0}},
    .helper = QC_BROWSE_PROGRAM,
};

const qc_command qc_site_command = {
    .name = "site",
    .usage = "-o DIR [ISA...]",
    .summary = "Write a searchable reference as static HTML pages",
    .example = "qcode site -o reference --quick core-rdna3 core-rdna4",
    .most_arguments = QC_ANY_NUMBER,
    .options =
        (const qc_option[]){{"output", 'o', "DIR", "the folder to write in; your own files there are kept"},
                            {"quick", 0, NULL, "skip the diffs and errata, which take most of the time"},
                            QC_JOBS_OPTION,
                            QC_TIMEOUT_OPTION,
                            QC_CORPUS_OPTION,
                            {0}},
    .helper = QC_FULL_PROGRAM,
};

static const qc_option build_options[] = {
    {"output", 'o', "DIR", "the folder for the libraries, the header and the manifest"},
    {"cpu", 0, "NAME", "the oldest CPU to run on: x86-64-v3 (the default), x86-64-v4, native, znver4..."},
    {"op", 0, "PATTERNS", "build only these opcodes, such as 'v_add_*,s_endpgm'; may be repeated"},
    {"wave", 0, "LANES", "build only for waves of 32 or of 64 lanes"},
    {"name", 0, "NAME", "what the files and symbols are called (default: qcode_ and the ISA)"},
    {"llvm", 0, NULL, "also write the LLVM IR as text"},
    {"jobs", 'j', "N", "compile in N processes (default: one for each processor)"},
    QC_PRINTED_OPTION,
    QC_CORPUS_OPTION,
    {0},
};

const qc_command qc_build_command = {
    .name = "build",
    .usage = "ISA -o DIR",
    .summary = "Compile an ISA's instructions into a C library for an emulator",
    .example = "qcode build core-rdna4 --op 'v_add_*,s_endpgm' -o out",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = build_options,
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_prove_command = {
    .name = "prove",
    .usage = "SUBJECT SUBJECT | A.s B.s",
    .summary = "Prove two instructions or sequences equivalent, or find an input on which they differ",
    .example = "qcode prove core-rdna3:v_max_f32 core-rdna4:v_max_num_f32",
    .least_arguments = 2,
    .most_arguments = 2,
    .options =
        (const qc_option[]){
            {"assume", 0, "EXPR", "compare only inputs for which this holds; may be repeated"},
            {"smt2", 0, "FILE", "also write the question as SMT-LIB 2"},
            QC_SOLVER_ONLY_OPTION,
            {"timeout", 0, "SECONDS",
             "for a pair of .s files, or for each question on two instructions (default 20; 0 is no limit)"},
            {"isa", 0, "ISA",
             "the GPU of .s files, or the ISA of a .qc file (default: the other subject's, or core-rdna4)"},
            {"isa-b", 0, "ISA", "the GPU of B.s, if it is another"},
            {"function", 0, "NAME", "start both .s files at this label (default: their first instruction)"},
            {"wave", 0, "LANES", "32 or 64 (default: the narrowest for which both .s files assemble)"},
            {"outputs", 0, "LIST",
             "compare only these, such as v2,s[4:5],vcc,lds (default: all that is written)"},
            {"mode", 0, "VALUE", "MODE at the start of .s files, or 'any' (default 0x3f0)"},
            {"any-nan", 0, NULL, "take any NaN that .s files compute for any other"},
            {"unroll", 0, "TURNS", "follow a loop that depends on the inputs so far (default 32)"},
            QC_CORPUS_OPTION,
            {0}},
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_diff_command = {
    .name = "diff",
    .usage = "ISA ISA",
    .summary = "Compare two ISAs, with a proof or a counterexample for each instruction",
    .example = "qcode diff core-rdna3 core-rdna4 --op 's_m??_*'",
    .least_arguments = 2,
    .most_arguments = 2,
    .options =
        (const qc_option[]){
            {"all", 0, NULL, "list every instruction before the summary"},
            {"cause", 0, "NAME", "list the pairs that have this cause, with an example"},
            {"html", 0, "FILE", "also write a report as one web page"},
            {"modifiers", 0, NULL, "compare only the modifiers and MODE fields"},
            {"op", 0, "PATTERNS", "compare only these opcodes, such as 'v_add_*,s_max_*'; may be repeated"},
            {"no-cache", 0, NULL, "neither use nor keep cached results"},
            QC_JOBS_OPTION,
            QC_TIMEOUT_OPTION,
            QC_SOLVER_ONLY_OPTION,
            QC_CORPUS_OPTION,
            {0}},
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_errata_command = {
    .name = "errata",
    .usage = "ISA",
    .summary = "Find what is wrong with a manual, with a witness for each finding",
    .example = "qcode errata core-rdna4 --op 'V_SUBREV_*' --alone",
    .least_arguments = 1,
    .most_arguments = 1,
    .options =
        (const qc_option[]){
            {"op", 0, "PATTERN", "only these instructions or encodings; may be repeated"},
            {"check", 0, "PATTERN", "only these checks; may be repeated"},
            {"confidence", 0, "LEVEL", "only findings at least this sure: low (the default), medium or high"},
            {"baseline", 0, "FILE", "leave out the findings in this earlier --json output, or list of ids"},
            {"against", 0, "ISA",
             "compare with this manual, not with all that are imported; may be repeated"},
            {"alone", 0, NULL, "compare with no other manual"},
            {"vectors", 0, "FILE", "also check against these hardware measurements; may be repeated"},
            {"corrected", 0, NULL, "check the corrected reading, not the printed text"},
            {"html", 0, "FILE", "also write a report as one web page"},
            {"no-cache", 0, NULL, "neither use nor keep cached results"},
            QC_JOBS_OPTION,
            QC_CORPUS_OPTION,
            {0}},
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_probe_command = {
    .name = "probe",
    .usage = "GPU -o DIR",
    .summary = "Write a HIP program that measures, on your card, what qcode assumes of it",
    .example = "qcode probe gfx942 -o out",
    .least_arguments = 1,
    .most_arguments = 1,
    .options = (const qc_option[]){{"output", 'o', "DIR", "the folder for probe.hip"},
                                   {"question", 0, "PATTERNS", "ask only these questions; may be repeated"},
                                   {"op", 0, "PATTERNS", "run only these opcodes; may be repeated"},
                                   {"isa", 0, "ISA", "the ISA that the rows name (default: the GPU's)"},
                                   QC_CORPUS_OPTION,
                                   {0}},
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_decode_command = {
    .name = "decode",
    .usage = "ISA HEX...|FILE",
    .summary = "List machine code: hex, a listing of LLVM's, raw bytes or a compiled file",
    .example = "qcode decode gfx1201 06000501",
    .least_arguments = 2,
    .most_arguments = QC_ANY_NUMBER,
    .options = (const qc_option[]){{"wave", 0, "N",
                                    "32 or 64 lanes (default: the code object's, or the ISA's narrowest)"},
                                   {"words", 0, NULL, "take hex as 32-bit words"},
                                   {"bytes", 0, NULL, "take hex as bytes in memory order"},
                                   {"raw", 0, NULL, "take the file as machine code, whatever it looks like"},
                                   {"kernel", 0, "NAME", "list only this kernel of a compiled file"},
                                   QC_CORPUS_OPTION,
                                   {0}},
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_exec_command = {
    .name = "exec",
    .usage = "[--isa GPU] [--check] -- PROGRAM [ARGUMENT...]",
    .summary = "Run a HIP or Triton program on an emulated GPU",
    .example = "qcode exec --isa gfx1201 -- ./saxpy",
    .least_arguments = 1,
    .most_arguments = QC_ANY_NUMBER,
    .options =
        (const qc_option[]){
            {"isa", 0, "GPU", "the GPU (default: the first that the program has code for, or else gfx1100)"},
            {"check", 0, NULL, "report missing waits, races and other such bugs, which turn status 0 into 1"},
            {"jobs", 'j', "N", "threads for each kernel (default: one for each processor)"},
            {"stack", 0, "BYTES", "more scratch for each lane than the program asks for"},
            {"max-steps", 0, "N", "fault when a wave has run so many instructions"},
            {"engine", 0, "NAME", "native (the default), regions, opcodes or interp"},
            QC_CORPUS_OPTION,
            {0}},
    .helper = QC_FULL_PROGRAM,
};

const qc_command qc_run_command = {
    .name = "run",
    .usage = "FILE [--kernel NAME] --groups X[,Y,Z] --threads X[,Y,Z] [--arg SPEC]...",
    .summary = "Run a GPU kernel from a code object, a HIP program or an assembly file",
    .example = "qcode run saxpy.hsaco --groups 4 --threads 64 --arg f32:2.5 --arg in:x.npy --arg inout:y.npy",
    .least_arguments = 1,
    .most_arguments = 1,
    .options =
        (const qc_option[]){
            {"kernel", 0, "NAME", "the kernel, if the file has several: its symbol, or its name in C++"},
            {"groups", 0, "X[,Y,Z]", "the workgroups in the grid"},
            {"grid", 0, "X[,Y,Z]",
             "in place of --groups, the work-items in the grid: the last groups may be partial"},
            {"threads", 0, "X[,Y,Z]", "the work-items in a workgroup"},
            {"arg", 0, "SPEC",
             "in:PATH, out:PATH:BYTES, inout:PATH, local:BYTES, value:PATH, u32:7, f32:1.5..."},
            {"isa", 0, "ISA",
             "the GPU, if the file has code for several or names none; or the model to run on"},
            {"wave", 0, "32|64", "the wave size of code without a descriptor"},
            {"lds", 0, "BYTES", "dynamic LDS for each workgroup"},
            {"stack", 0, "BYTES",
             "scratch for each lane beyond the fixed size (default 4096, where it is needed)"},
            {"jobs", 'j', "N", "the threads to use (default: one for each core)"},
            {"max-steps", 0, "N", "report a wave that runs more instructions than this"},
            {"check", 0, NULL, "report missing waits, races, unwritten values and other such bugs"},
            {"trace", 0, NULL, "print each instruction and what it changed"},
            {"count", 0, NULL, "print how often each opcode ran"},
            {"fidelity", 0, NULL, "name the opcodes that ran and are neither measured nor printed"},
            {"stats", 0, NULL, "print how much ran in each tier, and what was compiled"},
            {"engine", 0, "NAME", "native (the default), or one of its tiers: interp, opcodes or regions"},
            {"cpu", 0, "NAME", "the CPU to compile for: native (the default) or x86-64-v3"},
            QC_PRINTED_OPTION,
            QC_CORPUS_OPTION,
            {0}},
    .helper = QC_FULL_PROGRAM,
};
