# Builds the library again. Set CC, AR, CFLAGS and CPPFLAGS on make's command line to use your own.
CC = $compiler
AR = $archiver
CFLAGS = $flags
PICFLAGS = $independent
OBJECTS = $objects

$library: $(OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

.SUFFIXES:
COMPILE = $(CC) $(PICFLAGS) $(CPPFLAGS) $(CFLAGS)
src/%.o: src/% $(wildcard src/*.h) src/command
	$(COMPILE) -c $< -o $@

# Changes when the command does, so that every object is made again.
export COMPILE
src/command: FORCE
	@printf '%s\n' "$$COMPILE" | cmp -s - $@ || printf '%s\n' "$$COMPILE" >$@

clean:
	rm -f $library $(OBJECTS) src/command

.PHONY: clean FORCE
