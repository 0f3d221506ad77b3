# Builds litesike.bit from the files in this folder. It writes no bitstream unless every check passes.
# Where the engine misses timing, it lowers the engine's clock until that is met. The system's clock is set in
# the Verilog, so a miss there ends the script, but only once a slower engine has been tried.

cd [file dirname [file normalize [info script]]]
source settings.tcl

set implementations 3
set retimings 8 ;# of one routed design

proc slurp {path} {
    set file [open $path]
    set text [read $file]
    close $file
    return $text
}

proc spill {path text} {
    set file [open $path w]
    puts $file $text
    close $file
}

proc fail {cause} {
    spill failure.txt $cause
    puts stderr "ERROR: $cause"
    exit 1
}

# Vivado only warns of a name that it cannot find, and drops the constraint.
proc check_constraints {path} {
    foreach {match query names} [regexp -all -inline {\[(get_[a-z]+) \{([^\}]*)\}\]} [slurp $path]] {
        foreach name $names {
            if {[llength [$query -quiet $name]] != 1} {
                fail "unmatched constraint: $query finds no $name"
            }
        }
    }
}

proc check_dsps {least most} {
    set used [llength [get_cells -quiet -hierarchical -filter {REF_NAME == DSP48E1}]]
    if {$used < $least || $used > $most} {
        fail "unexpected DSP count: $used, where the design has $least to $most"
    }
}

# The worst setup slack from one clock to another.
proc slack {from to} {
    set path [get_timing_paths -setup -from [get_clocks $from] -to [get_clocks $to] -max_paths 1 -nworst 1]
    if {[llength $path] == 0 || [get_property SLACK $path] eq ""} {
        fail "no path from $from to $to is timed: the clock constraints have not reached the design"
    }
    return [get_property SLACK $path]
}

# The whole design's worst slacks, from the first table of the timing summary.
proc summary {} {
    report_timing_summary -max_paths 10 -file timing.rpt
    if {![regexp {WNS\(ns\)[^\n]*WPWS\(ns\)[^\n]*\n[ -]+\n([^\n]+)} [slurp timing.rpt] match row]} {
        fail "timing.rpt has no summary"
    }
    set slacks [dict create setup [lindex $row 0] hold [lindex $row 4] {pulse width} [lindex $row 8]]
    dict for {kind slack} $slacks {
        if {![string is double -strict $slack]} {
            fail "no $kind slack is known: the clock constraints have not reached the design"
        }
    }
    return $slacks
}

# What the design still misses, or nothing.
proc missed {} {
    dict for {kind slack} [summary] {
        if {$slack < 0} {
            return "$kind slack is $slack ns"
        }
    }
}

proc period_of {clock} {
    get_property PERIOD [get_clocks $clock]
}

# A crossing must fit in the shorter of the two periods, as in the XDC, which knows only the first divider.
proc bound_crossings {} {
    set ::bound [expr {min([period_of engine], [period_of system])}]
    set_max_delay -datapath_only -from [get_clocks engine] -to [get_clocks system] $::bound
    set_max_delay -datapath_only -from [get_clocks system] -to [get_clocks engine] $::bound
}

# By how much a clock's cycle is too short, for its own paths or for the crossings.
proc lacks {clock} {
    set crossing [expr {$::bound - min([slack engine system], [slack system engine])}]
    format %.3f [expr {max(-[slack $clock $clock], $crossing - [period_of $clock])}]
}

proc divider {} {
    get_property CLKOUT0_DIVIDE_F [get_cells mmcm]
}

# The MMCM's divider for an engine that needs `ns` more a cycle: in eighths, and at least one more than now.
proc divider_for {ns} {
    expr {[divider] + max(1, ceil(8 * $ns * $::vco_mhz / 1000.0)) / 8.0}
}

# Returns whether the timing engine has followed. A divider that it has not seen would make every check void.
proc set_divider {divider} {
    if {$::vco_mhz / $divider < $::least_engine_mhz} {
        fail "missed timing: the engine would need a clock under $::least_engine_mhz MHz"
    }
    if {[catch {set_property CLKOUT0_DIVIDE_F [format %.3f $divider] [get_cells mmcm]; update_timing}]} {
        return 0
    }
    bound_crossings
    expr {abs([period_of engine] - 1000.0 * $divider / $::vco_mhz) < 0.005}
}

# A pulse lasts half a cycle.
proc engine_lacks {} {
    expr {max([lacks engine], -2 * [dict get [summary] {pulse width}])}
}

# `divider` is empty for the one in the Verilog.
proc implement {divider} {
    synth_design -top $::top -part $::part
    check_constraints $::top.xdc
    check_dsps $::least_dsps $::most_dsps
    bound_crossings
    if {$divider ne "" && ![set_divider $divider]} {
        fail "the engine's clock does not follow its divider: build again with a lower --engine-clock"
    }
    opt_design
    place_design
    phys_opt_design
    route_design
    phys_opt_design
    report_utilization -file utilization.rpt
}

# Lowers the engine's clock in the routed design. Returns what is still missed, or nothing.
proc retime {} {
    for {set count 0} {$count < $::retimings && [set lack [engine_lacks]] > 0} {incr count} {
        set ::wanted [divider_for $lack]
        if {![set_divider $::wanted]} {
            return "the engine's slack is [expr {-$lack}] ns"
        }
    }
    missed
}

file delete $top.bit failure.txt engine_hz.txt utilization.rpt timing.rpt power.rpt

# Vivado only warns of an image that it cannot read, and leaves that memory empty.
foreach image $images {
    if {![file isfile $image] || [file size $image] == 0} {
        fail "missing memory image: $image"
    }
}
set_msg_config -id {Synth 8-4445} -new_severity ERROR

read_verilog $sources
read_xdc $top.xdc

# `wanted` is the divider that the engine has been found to need.
set wanted ""
for {set count 1} {1} {incr count} {
    implement $wanted
    set engine_missed [expr {[engine_lacks] > 0}]
    if {[set cause [retime]] eq ""} {
        break
    }
    set system_missed [expr {[lacks system] > 0}]
    if {$system_missed} {
        set cause "the system's setup slack is -[lacks system] ns"
    }
    # The tools work hardest on the worst paths, so an engine that missed may be why the system did.
    if {$count == $implementations || ($system_missed && !$engine_missed)} {
        fail "missed timing: $cause"
    }
    # A slower engine also gives the placer another problem, which may mend a hold.
    set wanted [expr {ceil(8 * 1.03 * max([divider], $wanted eq "" ? 0 : $wanted)) / 8}]
    puts "LiteSIKE: $cause, so implementing again with the engine at [format %.2f [expr {$vco_mhz / $wanted}]] MHz"
    close_design
}

set engine_hz [expr {round(1e6 * $vco_mhz / [divider])}]
report_power -file power.rpt
spill engine_hz.txt $engine_hz
write_bitstream -force $top.partial.bit
file rename $top.partial.bit $top.bit
puts "LiteSIKE: wrote $top.bit, with the system at $clock_mhz MHz and the engine at [format %.2f [expr {$engine_hz / 1e6}]] MHz"
