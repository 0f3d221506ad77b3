# In a larger design, leave these two out, and set `core` to the instance's path, with its last separator.
create_clock -name @clock@ -period @ns@ [get_ports @clock@]
create_clock -name @engine_clock@ -period @engine_ns@ [get_ports @engine_clock@]
set core ""

# Every crossing is synchronised, but a Gray counter's bits must arrive within the faster clock's period.
proc @top@_crossing {from to} {
    set_max_delay -from [get_cells $from] -to [get_cells $to] @crossing_ns@
    set_false_path -hold -from [get_cells $from] -to [get_cells $to]
}
@sdc@
