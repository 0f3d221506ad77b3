// A Wishbone master that gives up a read after each number of cycles, and then reads another register.
`timescale 1ns / 1ps
module aborting;
  reg clk = 0, rst = 1, cyc = 0, stb = 0, we = 1'bx;
  reg [9:0] adr = 'bx;
  reg [31:0] dat_w = 'bx;
  wire [31:0] dat_r;
  wire ack, err;
  integer offset, cycles;
  always #5 clk = ~clk;
  litesike_core core (
      .clk(clk), .engine_clk(clk), .rst(rst), .wbs_adr(adr), .wbs_dat_w(dat_w), .wbs_sel(4'hF), .wbs_cyc(cyc),
      .wbs_stb(stb), .wbs_we(we), .wbs_dat_r(dat_r), .wbs_ack(ack), .wbs_err(err), .wbm_ack(1'b0), .wbm_err(1'b0),
      .wbm_dat_r(32'bx));

  task access(input write, input [11:0] at, input integer patience);
    begin
      {cyc, stb, we, adr, dat_w} <= {2'b11, write, at[11:2], 32'h600DF00D};
      @(posedge clk);
      for (patience = patience - 1; patience != 0 && ack !== 1; patience = patience - 1) @(posedge clk);
      if (patience < 0 && !write && dat_r !== 32'h600DF00D) $display("FAIL: read %h", dat_r);
      {cyc, stb, we, adr} <= {2'b00, 11'bx};
      @(posedge clk);
    end
  endtask

  always @(posedge clk) if (!rst && {ack, err} !== 0 && !cyc) $display("FAIL: an answer outside a cycle");

  initial begin
    @(posedge clk) rst <= 0;
    access(1, 12'h020, 0);
    for (offset = 0; offset <= 12'h100; offset = offset + 12'h100)
      for (cycles = 1; cycles < 9; cycles = cycles + 1) begin
        access(0, offset, cycles);
        access(0, 12'h020, 0);
      end
    $display("DONE");
    $finish;
  end
endmodule
