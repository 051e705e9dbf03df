"""Check any model for outputs that depend on later inputs."""

from birnn.causality.check import assert_causal, check_causal
from birnn.causality.report import CausalityReport

__all__ = ["CausalityReport", "assert_causal", "check_causal"]
