"""Continuous-time Markov chains on a few states.

State i is held for an exponential time with rate λ_i, and left for state j with probability p_ij. The
intensity matrix Q has λ_i p_ij off its diagonal and -λ_i on it, and P(t) = exp(Q t).
"""

from saomcore.ctmc.chain import Chain
from saomcore.ctmc.tiny_networks import network_chain, networks
from saomcore.ctmc.trajectory import Trajectory

__all__ = ["Chain", "Trajectory", "network_chain", "networks"]
