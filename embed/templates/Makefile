# `make` builds the test bench under Verilator, and runs it. `make library` builds the driver for Linux.
VERILATOR ?= verilator
CFLAGS ?= -O2 -Wall -Wextra
VERILOG = @top@.v $(wildcard bench/*.v)
OBJECTS = $(patsubst driver/%.c,build/%.o,$(wildcard driver/*.c))
VERILATE = $(VERILATOR) --cc --exe --top-module @top@ -CFLAGS -fPIC @verilator_flags@ $(VERILOG)
MAKE_MODEL = -f V@top@.mk @make_flags@

.PHONY: test lint library clean

test: build/bench
	build/bench

lint:
	$(VERILATOR) --lint-only -Wall --top-module @top@ $(VERILOG)

library: build/lib@top@.so

clean:
	rm -rf build

build/%.o: driver/%.c $(wildcard driver/*.h)
	@mkdir -p build
	$(CC) -std=c11 -fPIC $(CFLAGS) -c $< -o $@

build/%.o: linux/%.c $(wildcard driver/*.h linux/*.h)
	@mkdir -p build
	$(CC) -std=c11 -fPIC $(CFLAGS) -Idriver -c $< -o $@

build/driver.a: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

build/lib@top@.so: $(OBJECTS) build/litesike_buffer.o build/litesike_mapping.o
	$(CC) -shared $^ -o $@

build/bench: $(VERILOG) $(wildcard bench/*.h) bench/bench.cpp build/driver.a
	rm -f $@
	$(VERILATE) --Mdir build -o bench bench/bench.cpp driver.a
	$(MAKE) -s -C build $(MAKE_MODEL)

# The same library on the simulated core, with bench/mapping.cpp in place of linux/litesike_mapping.c.
build/simulated.so: build/bench bench/mapping.cpp build/litesike_buffer.o
	$(CXX) -shared -fPIC -O1 -Ibuild -Idriver $(addprefix -I$(shell $(VERILATOR) --getenv VERILATOR_ROOT)/include,/ /vltstd) \
		bench/mapping.cpp build/litesike_buffer.o $(OBJECTS) build/V@top@__ALL.a build/verilated*.o -pthread -o $@
