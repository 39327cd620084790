# OpenOCD's part in running an image through the probe alone: it checks the chip against the
# board's description, loads the image, starts it, and serves its console until it is ended.
# probe.py sets the variables that start with cb_, and reads the last line that starts with "fault".

proc cb_fail {fault {detail ""}} {
    echo "\nfault $fault: $detail"
    shutdown error
}

proc cb_word {address} {
    return [lindex [read_memory $address 32 1] 0]
}

# Words at doubling distances also show a RAM that repeats at a smaller size.
proc cb_holds_words {start size} {
    set places [list $start [expr {$start + $size - 4}]]
    for {set step 1024} {$step < $size} {set step [expr {2 * $step}]} {
        lappend places [expr {$start + $step}]
    }
    return [expr {![catch {
        foreach place $places { mww $place [expr {$place ^ 0x5A5A5A5A}] }
        foreach place $places {
            if {[cb_word $place] != ($place ^ 0x5A5A5A5A)} { error "not RAM" }
        }
    }]}]
}

# Options, protection bits and one-time memory are banks too. They are small, or named as such.
proc cb_require_main_flash {start size} {
    set banks [flash list]
    for {set number 0} {$number < [llength $banks]} {incr number} { catch {flash probe $number} }
    set spans {}
    set pattern {: (\S+) \((\S+)\) at (0x[0-9a-f]+), size (0x[0-9a-f]+)}
    foreach {line name driver base bytes} [regexp -all -inline $pattern [flash banks]] {
        if {$bytes < 16384 || [regexp -nocase {otp|uicr|opt|user|lock|fuse|cfg} $name]} continue
        if {[string match kinetis* $driver] && $start < 4096} { cb_fail kinetis }
        lappend spans [list $base [expr {$base + $bytes}]]
    }
    set reached $start
    foreach turn $spans {
        foreach span $spans {
            lassign $span base end
            if {$base <= $reached && $reached < $end} { set reached $end }
        }
    }
    if {$reached < $start + $size} { cb_fail flash [format 0x%08x $reached] }
    if {[catch {cb_word $start}]} { cb_fail locked }
}

proc cb_start {} {
    global cb_part cb_ram cb_code cb_in_ram cb_image cb_address cb_size cb_commands

    if {[catch {init}]} { cb_fail connecting }
    if {![[target current] was_examined]} { cb_fail locked }
    set part [expr {[cb_word 0xE000ED00] >> 4 & 0xFFF}]
    if {$part != $cb_part} { cb_fail core $part }
    reset [expr {$cb_in_ram ? "halt" : "init"}]
    if {![cb_holds_words {*}$cb_ram]} { cb_fail memory ram }
    if {!$cb_in_ram} {
        cb_require_main_flash {*}$cb_code
        flash erase_address pad $cb_address $cb_size
        flash write_image $cb_image $cb_address bin
        verify_image $cb_image $cb_address bin
        # The target's script has changed the clocks for programming.
        reset halt
    } elseif {[cb_holds_words {*}$cb_code]} {
        load_image $cb_image $cb_address bin
        verify_image $cb_image $cb_address bin
    } else {
        cb_fail memory flash
    }
    foreach command $cb_commands {
        if {[catch {uplevel #0 $command} said]} { cb_fail command "$command. $said" }
    }
    arm semihosting enable
    reg sp [cb_word $cb_address]
    reg pc [expr {[cb_word [expr {$cb_address + 4}]] & ~1}]
    reg 16 0x01000000 ;# xPSR, whose name depends on OpenOCD's version
    poll off
    resume
}

# OpenOCD's own loop looks at the core only ten times a second.
proc cb_serve {} {
    set core [target current]
    while {[file exists /proc/$::cb_parent]} {
        if {[catch {$core arp_poll}]} { cb_fail lost }
        if {[$core curstate] eq "halted"} { cb_fail halted [lindex [reg pc] end] }
        sleep 1
    }
    shutdown
}

cb_start
puts -nonewline stdout $cb_ready
flush stdout
cb_serve
