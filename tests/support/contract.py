"""What a queue promises the sequencer. The sequencer's proof assumes it, and each queue's proof claims it."""

from migen import Cat, Mux

from litesike.gateware.fp_alu.datapath import LOAD, STORE, is_one_of
from litesike.gateware.fp_alu.isa import Op
from litesike.gateware.fp_alu.turns import FIRST_TURN


def uses(code):
    """A bit for each of d, a and b that an operation has."""
    transfers = {"d": [LOAD], "a": [STORE], "b": []}
    return Cat(is_one_of(code, *transfers[x], *(op for op in Op if x in op.operands)) for x in "dab")


def has(code, trait):
    return is_one_of(code, *(op for op in Op if getattr(op, trait)))


def decoded(code):
    return Cat(uses(code), *(has(code, trait) for trait in ("turns", "paired", "sets_flag", "reads_flag")))


def promises(proof, request):
    """Each is about an instruction as it moves to the head of its line."""
    code, spans = request.op, [getattr(request, name) for name in "dab"]
    turn = sum(Mux(code == op.code, first.code, 0) for op, first in FIRST_TURN.items())
    told = Cat(request.uses, request.product, request.paired, request.sets_flag, request.reads_flag)
    looked_up = proof.named(Cat(told, *(span.raw_bits() for span in spans)))
    moving = request.moves & request.valid
    return {
        "it has stood for a cycle": ~moving | (looked_up == proof.past(looked_up)),
        "it names its operands and unit": ~moving | (told == decoded(code)) & (request.turn == turn),
        **{
            f"its {name} is a slot or a pair": ~(moving & request.uses[n])
            | (span.last == proof.named(span.first + request.paired, len(span.first)))
            for n, (name, span) in enumerate(zip("dab", spans, strict=True))
        },
    }
