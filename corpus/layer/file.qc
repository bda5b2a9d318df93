// A file of bare pseudocode is a VOP3 instruction with no name. It takes each modifier of that format, and so CLAMP
// saturates its integers too.

@define
@format VOP3
@except ?*
SATURATES = CLAMP && !text_reads("CLAMP")
