// The fields of a buffer resource, by which a counterexample shows one: NAME HIGH LOW.

@table resource
@source the manuals' tables of the buffer resource
base 47 0
stride 61 48
records 95 64
select_x 98 96
select_y 101 99
select_z 104 102
select_w 107 105
index_stride 118 117
add_lane 119 119
type 127 126

@table resource
@isa gfx11 gfx12
swizzle 63 62
format 113 108
stride_scale 115 114
bounds_mode 125 124

@table resource
@isa gfx10
cache_swizzle 62 62
swizzle 63 63
format 114 108
bounds_mode 125 124

@table resource
@isa cdna
cache_swizzle 62 62
swizzle 63 63
number_format 110 108
data_format 114 111
