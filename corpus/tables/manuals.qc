// Where `qcode fetch` finds AMD's manuals: ISA, SHA-256, address.
// AMD moves and reissues these files. The hashes of rdna4, cdna3 and cdna4 are as others report them.
@table manuals
rdna3 d87bdd09e85839e86c1374b5485f76c57cbb81a3bfbd4eb8a5ab197509151a72 https://www.amd.com/system/files/TechDocs/rdna3-shader-instruction-set-architecture-feb-2023_0.pdf
rdna3.5 bc42e0f4a1e183521bd419914a0f28d99cdb6363d8c0384e16bd3e44f48e50b8 https://docs.amd.com/api/khub/documents/UVVZM22UN7tMUeiW_4ShTQ/content
rdna4 96dc97df3468a4e63a13095e2540ba13aaa75cf4635a29516b59760695e25e0c https://docs.amd.com/api/khub/documents/uQpkEvk3pv~kfAb2x~j4uw/content
cdna3 0cec4237cd93ce7dd76ee8502771429eb2308ab47dfa389f5bcc34f5903a6e2a https://www.amd.com/content/dam/amd/en/documents/instinct-tech-docs/instruction-set-architectures/amd-instinct-mi300-cdna3-instruction-set-architecture.pdf
cdna4 c459fb8db759006da52df57b5d7b913686ed7a68b52dc76e3f557f553a5d667f https://www.amd.com/content/dam/amd/en/documents/instinct-tech-docs/instruction-set-architectures/amd-instinct-cdna4-instruction-set-architecture.pdf

// Formats that an instruction chapter does not give, for when it is imported without the opcode tables.
// Columns: patterns for the first word of the section's heading and for the entry's name, and then the format.
@table headings
LDS DS_* DS
PARAMETER LDS_* LDSDIR
PARAMETER DS_* VDSDIR
// The RDNA3 manuals' introduction to VOP3SD lists these under their older names.
VOP3 V_@(ADD|SUB|SUBREV)_CO_CI_U32* VOP3SD
