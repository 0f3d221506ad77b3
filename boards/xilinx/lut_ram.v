// Yosys mappings for the LUT RAMs of memories.txt. Each is a whole slice: nextpnr 0.11.1 aborts on a RAM64X1S.
module $__SLICE_ONE_PORT_ (PORT_RW_CLK, PORT_RW_WR_EN, PORT_RW_ADDR, PORT_RW_WR_DATA, PORT_RW_RD_DATA);
    parameter OPTION_ABITS = 6, BITS_USED = 0;
    localparam N = 7 - OPTION_ABITS;  // bits in a LUT
    input PORT_RW_CLK, PORT_RW_WR_EN;
    input [OPTION_ABITS-1:0] PORT_RW_ADDR;
    input [4*N-1:0] PORT_RW_WR_DATA;
    output [4*N-1:0] PORT_RW_RD_DATA;
    $__SLICE_ #(.ABITS(OPTION_ABITS)) _TECHMAP_REPLACE_ (
        .CLK(PORT_RW_CLK), .WE(PORT_RW_WR_EN), .WA(PORT_RW_ADDR), .RA(PORT_RW_ADDR),
        .D(PORT_RW_WR_DATA), .Q(PORT_RW_RD_DATA)
    );
endmodule

module $__SLICE_TWO_PORTS_ (PORT_W_CLK, PORT_W_WR_EN, PORT_W_ADDR, PORT_W_WR_DATA, PORT_R_ADDR, PORT_R_RD_DATA);
    parameter OPTION_ABITS = 6, BITS_USED = 0;
    localparam N = 7 - OPTION_ABITS;
    input PORT_W_CLK, PORT_W_WR_EN;
    input [OPTION_ABITS-1:0] PORT_W_ADDR, PORT_R_ADDR;
    input [3*N-1:0] PORT_W_WR_DATA;
    output [3*N-1:0] PORT_R_RD_DATA;
    wire [N-1:0] unread;
    $__SLICE_ #(.ABITS(OPTION_ABITS)) _TECHMAP_REPLACE_ (
        .CLK(PORT_W_CLK), .WE(PORT_W_WR_EN), .WA(PORT_W_ADDR), .RA(PORT_R_ADDR),
        .D({PORT_W_WR_DATA, {N{1'bx}}}), .Q({PORT_R_RD_DATA, unread})
    );
endmodule

module $__SLICE_ (CLK, WE, WA, RA, D, Q);
    parameter ABITS = 6;
    localparam N = 7 - ABITS;
    input CLK, WE;
    input [ABITS-1:0] WA, RA;
    input [4*N-1:0] D;
    output [4*N-1:0] Q;
`define PORTS \
    .WCLK(CLK), .WE(WE), .ADDRA(RA), .ADDRB(RA), .ADDRC(RA), .ADDRD(WA), \
    .DIA(D[3*N+:N]), .DIB(D[2*N+:N]), .DIC(D[N+:N]), .DID(D[0+:N]), \
    .DOA(Q[3*N+:N]), .DOB(Q[2*N+:N]), .DOC(Q[N+:N]), .DOD(Q[0+:N])
    generate
        if (ABITS == 5) RAM32M _TECHMAP_REPLACE_ (`PORTS);
        else RAM64M _TECHMAP_REPLACE_ (`PORTS);
    endgenerate
endmodule
