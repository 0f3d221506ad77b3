# Stands in for Vivado, so that a project's own scripts can run under tclsh.
#
# It knows only the commands and options that the scripts should use, and looks names up in the Verilog.
# The environment's STAND_IN_* variables set what it "finds".

proc given {name default} {
    expr {[info exists ::env(STAND_IN_$name)] ? $::env(STAND_IN_$name) : $default}
}
proc slurp {path} {
    set file [open $path]
    try {read $file} finally {close $file}
}
proc spill {path text} {
    set file [open $path w]
    puts $file $text
    close $file
}
proc option {arguments name} {lindex $arguments [lsearch -exact $arguments $name]+1}

set verilog ""
proc read_verilog {paths} {foreach path $paths {append ::verilog [slurp $path]}}
proc read_xdc {path} {set ::xdc [slurp $path]}
proc set_max_delay {-datapath_only -from from -to to ns} {set ::bounds($from-$to) $ns}
proc set_msg_config {-id id -new_severity severity} {}
proc synth_design {-top top -part part} {
    if {[given CRASH 0]} {
        puts "ERROR: \[Common 17-345\] A valid license was not found for feature 'Synthesis'"
        exit 1
    }
    if {![regexp "module $top " $::verilog]} {error "no module $top"}
    if {$::stage ne "closed"} {error "a design is already open"}
    set ::stage synthesised
    incr ::runs
    foreach {match from to ns} [regexp -all -inline {set_max_delay [^\n]* (\w+)\] -to \S+ (\w+)\] (\S+)} $::xdc] {
        set ::bounds($from-$to) $ns
    }
    set ::divider [set ::timed [parameter CLKOUT0_DIVIDE_F]]
}
set stage closed
set runs 0
proc route_design {} {set ::stage routed}
proc close_design {} {set ::stage closed}
foreach step {opt_design place_design phys_opt_design open_hw_manager connect_hw_server} {
    proc $step {} {}
}

proc get_ports {-quiet name} {regexp -all -inline "(?:input|output) +(?:wire|reg) +$name\[,\n\]" $::verilog}
proc get_nets {-quiet name} {regexp -all -inline "\nwire +$name;" $::verilog}
proc get_clocks {args} {lsearch -all -inline {clk100 system engine} [lindex $args end]}
proc get_pins {-quiet name} {lrange [regexp -inline "\\.[file tail $name] *\\(" $::verilog] 0 0}
proc get_cells {-quiet args} {
    if {${-quiet} eq "mmcm"} {return mmcm}
    if {[llength $args] == 1} {return [regexp -all -inline " $args\\s*\\(\n" $::verilog]}
    lrepeat [expr {[regexp -all {\nDSP48E1 } $::verilog] + [given OTHER_DSPS 4]}] dsp
}

# The MMCM, as the Verilog has it. The timing engine knows the divider `timed`.
proc parameter {name} {
    regexp "\\.$name *\\((?:\\d+'d)?(\[\\d.\]+)\\)" $::verilog match value
    return $value
}
proc period {clock {divider ""}} {
    if {$divider eq ""} {set divider [expr {$clock eq "engine" ? $::timed : [parameter CLKOUT1_DIVIDE]}]}
    expr {10.0 * $divider / [parameter CLKFBOUT_MULT_F]}
}
proc update_timing {} {if {[given RETIMING works] eq "works" || $::stage ne "routed"} {set ::timed $::divider}}

# A finding may be a list, with a value for each implementation in turn. *_NS is the period that is needed.
proc found {name default} {
    set values [given $name $default]
    lindex $values [expr {min($::runs, [llength $values]) - 1}]
}
proc slack_of {kind} {
    format %.3f [switch $kind {
        system {expr {[period system] - [found SYSTEM_NS 5]}}
        engine {expr {[period engine] - [found ENGINE_NS 4.5]}}
        pulse {expr {([period engine] - [found PULSE_NS 4]) / 2}}
        hold {found HOLD 0.125}
        engine-system - system-engine {expr {$::bounds($kind) - [found CROSSING_NS 3]}}
        setup {tcl::mathfunc::min 0.125 {*}[lmap each {system engine engine-system system-engine} {slack_of $each}]}
    }]
}
proc get_timing_paths {-setup -from from -to to -max_paths paths -nworst worst} {
    if {[given UNTIMED ""] ne $to} {return [expr {$from eq $to ? $to : "$from-$to"}]}
}
proc get_property {name object} {
    switch $name {
        SLACK {slack_of $object}
        PERIOD {format %.3f [period $object]}
        CLKOUT0_DIVIDE_F {return $::divider}
    }
}
proc set_property {name value object} {
    if {$name eq "PROGRAM.FILE"} {return [set ::programmed $value]}
    if {[given RETIMING works] eq "refused" && $::stage eq "routed"} {error "the property cannot be changed"}
    if {$name ne "CLKOUT0_DIVIDE_F" || $value > 128 || fmod($value * 8, 1)} {error "bad $name $value"}
    set ::divider $value
}

proc report_utilization {-file path} {
    spill $path "
+----------------------------+-------+-------+------------+-----------+-------+
|          Site Type         |  Used | Fixed | Prohibited | Available | Util% |
+----------------------------+-------+-------+------------+-----------+-------+
| Slice LUTs                 | 11111 |     0 |          0 |     20800 | 53.42 |
|   LUT as Logic             | 11000 |     0 |          0 |     20800 | 52.88 |
| Slice Registers            |  9999 |     0 |          0 |     41600 | 24.04 |
| Block RAM Tile    | 33.5 |     0 |          0 |        50 | 67.00 |
| DSPs           |   77 |     0 |          0 |        90 | 85.56 |"
}
proc report_power {-file path} {spill $path "stand-in power at [period engine] ns"}
proc report_timing_summary {-max_paths paths -file path} {
    spill $path "
    WNS(ns)  TNS(ns)  TNS Failing Endpoints  TNS Total Endpoints  WHS(ns)  THS(ns)  THS Failing Endpoints  THS Total Endpoints  WPWS(ns)  TPWS(ns)  TPWS Failing Endpoints  TPWS Total Endpoints
    -------  -------  ---------------------  -------------------  -------  -------  ---------------------  -------------------  --------  --------  ----------------------  --------------------
    [slack_of setup]  0.000  0  30000  [slack_of hold]  0.000  0  30000  [slack_of pulse]  0.000  0  9999"
}

# The bitstream says what it was made of, so that a test can judge it.
proc write_bitstream {-force path} {
    spill $path "stand-in bitstream [period system] [period engine $::divider] $::runs"
}

proc open_hw_target {} {if {[given DEVICE xc7a35t_0] eq "none"} {error "no active target"}}
proc get_hw_devices {-quiet {pattern *}} {lsearch -all -inline [given DEVICE xc7a35t_0] $pattern}
proc current_hw_device {device} {}
proc program_hw_devices {device} {puts "$device got [slurp $::programmed]"}

source [option $argv -source]
