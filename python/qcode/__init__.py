"""Typed trees, values, decoding, proofs and emulation for AMD's GPU instruction sets. docs/python.md is the guide.

    isa = qcode.Isa("core-rdna4")
    mine = isa.parse("D0.u32 = S1.u32 << S0[4 : 0]")
    print(mine.tree().dump())
    print(qcode.prove(mine, isa["v_lshlrev_b32"]).verdict)
"""

from . import _c
from .arguments import Address, Local
from .decoding import Instruction, Operation
from .errors import Cancelled, Error, Fault, Message, NoValue, QcodeWarning
from .gpu import Bug, Evidence, Gpu, Module, Place, Resources, Stepper
from .hooks import Access, Change, Step
from .isa import Entry, Isa, Node, Subject, Support, Value
from .proofs import (Cause, Counterexample, Proof, Reading, SequenceCounterexample, SequenceProof, diff, prove,
                     prove_assembly)

__version__: str = _c.library.qc_version().decode()
__all__ = [
    "Access", "Address", "Bug", "Cancelled", "Cause", "Change", "Counterexample", "Entry", "Error", "Evidence", "Fault",
    "Gpu", "Instruction", "Isa", "Local", "Message", "Module", "NoValue", "Node", "Operation", "Place", "Proof",
    "QcodeWarning", "Reading", "Resources", "SequenceCounterexample", "SequenceProof", "Step", "Stepper", "Subject",
    "Support", "Value", "diff", "prove", "prove_assembly",
]
