# Every crossing is synchronised, but a Gray counter's bits must arrive within the faster clock's period.
# So do not cut these paths with set_clock_groups or set_false_path. Each line runs from the core's cells to the
# core's cells, and leaves the checks on your own logic alone.
#
# Read this after your clocks: read_xdc -ref @top@ crossings.xdc, with PROCESSING_ORDER LATE.
set period [get_property -min PERIOD [get_clocks -of_objects [get_ports {@clock@ @engine_clock@}]]]
set_max_delay -datapath_only $period -from [get_cells -hierarchical -filter IS_SEQUENTIAL] -to [get_cells {
@synchronisers@}]
@fifos@
