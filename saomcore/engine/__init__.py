"""The compiled simulator. A model reaches it as arrays, so no model causes a compilation.

`loop` is the place to start reading, and `layout` names every array. Words used throughout:

near, far
    An alter is near an ego if some structural count of the pair is not zero. Far alters go by classes.
driver
    A term that a micro-step or a tick evaluates: any but the plain feedback and the rate effects.
tick
    One update of the continuous variables.
gate
    The sign with which a term counts in an option: 1 for adding a tie, -1 for dropping it, 0 for neither.
surprise
    1 for the option that was chosen and 0 for the others, less the option's probability.
"""
