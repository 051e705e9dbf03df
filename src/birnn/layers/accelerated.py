"""What all of birnn's modules share: the way from a call's tensors to the kernels."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor, get_autocast_dtype, is_autocast_enabled, is_grad_enabled, nn
from torch._C import _is_any_autocast_enabled

from birnn.kernels.precisions import Int8, precision_for
from birnn.layers import layout, threads
from birnn.layers.autograd import Differentiable
from birnn.layers.design import Design, Form
from birnn.layers.labelled import Outcome, through_subclass
from birnn.layers.layout import Lengths, Ragged
from birnn.layers.prepare import prepare
from birnn.layers.quantized import Copy, QuantizedWeights
from birnn.layers.shortcut import Shortcut, shortcut
from birnn.layers.support import (
    describe,
    is_being_recorded,
    is_profiling,
    profiled,
)
from birnn.layers.weights import Checked, check, stamp

_SETTINGS = {  # that a shortcut takes for granted
    *("mode", "nonlinearity", "input_size", "hidden_size", "proj_size", "bias", "num_layers"),
    *("bidirectional", "batch_first", "dropout", "training", "_flat_weights", "_quantized"),
    *("bias_ih", "bias_hh"),  # which a cell without them may be given
}


class Accelerated(nn.Module):
    __jit_ignored_attributes__ = ("_quantized", "_checked", "_shortcut", "_watcher")
    _quantized: QuantizedWeights | None = None
    _checked: Checked | None = None
    _shortcut: Shortcut | None = None
    _watcher: Callable[[object], None] | None = None  # is told each call's way, for `explain`
    _design_settings: Callable[[Any], Any]  # reads all that `_kernel_design` depends on

    def _kernel_design(self) -> Design:
        raise NotImplementedError

    def _kernel_weights(self) -> Sequence[Tensor]:
        """As they are now, in torch.nn's order."""
        raise NotImplementedError

    def _on_kernels(
        self,
        form: Form,
        x: Any,
        states: Sequence[Any],
        dropout: float = 0,
        lengths: Lengths | None = None,
        packed: tuple[Ragged, tuple[int, int]] | None = None,
    ) -> Outcome:
        if is_being_recorded():
            return self._declined("PyTorch is recording or transforming its operators")
        weights, checked = self._kernel_weights(), self._checked
        settings = self._design_settings(self)
        if checked is None or checked.stamp != stamp(settings, weights):
            found = self._check_weights(weights)
            if isinstance(found, str):
                return self._declined(found)
            checked, weights = found
        taping = is_grad_enabled() and any(
            getattr(tensor, "requires_grad", False) for tensor in (*weights, x, *states)
        )
        ragged, packed_sizes = packed or (None, None)
        is_lowered = _is_any_autocast_enabled() and is_autocast_enabled("cpu")
        quantized = self._quantized
        call = prepare(
            checked.design,
            form,
            packed_sizes,
            get_autocast_dtype("cpu") if is_lowered else None,
            quantized is not None and not taping,
            dropout,
            threads.available(),
            describe(x),
            *map(describe, states),
        )
        if isinstance(call, str):
            options = dropout, lengths, packed
            return through_subclass(
                (x, *states), lambda x, *states: self._on_kernels(form, x, states, *options)
            ) or self._declined(call)
        if self._watcher:
            self._watcher(call)
        if lengths is not None:
            ragged = layout.padded(lengths, call.steps, call.batch)
        dtype = x.dtype
        if call.converts:
            x, *states = (tensor.float().contiguous() for tensor in (x, *states))
        run: Any
        arguments: tuple[Any, ...]
        if taping:
            self._doubt_copy()  # an optimiser's step may follow
            setting = call, ragged, checked.table.address, len(states)
            run, arguments = Differentiable.apply, (setting, x, *states, *weights)
        else:
            source: Checked | Copy = checked
            if quantized and isinstance(call.precision, Int8):
                source = quantized.of(checked, weights, call.precision, call.rows)
            given = x, *states
            may_repeat = not (call.converts or is_lowered or packed or self._watcher)
            if may_repeat and checked.repeats_often(call):
                vars(self)["_shortcut"] = shortcut(call, given, weights, self._parameters, source)
            elif (last := self._shortcut) and last.source is not source:
                vars(self)["_shortcut"] = None
            pointers = [tensor.data_ptr() for tensor in given]
            run, arguments = call.forward, (pointers, source.table.address, ragged)
        results = (profiled(run, str(call)) if is_profiling() else run)(*arguments)
        return [result.to(dtype) for result in results] if is_lowered else results

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _SETTINGS:
            vars(self)["_shortcut"] = None
        super().__setattr__(name, value)

    def _declined(self, reason: str) -> str:
        if self._watcher:
            self._watcher(reason)
        return reason

    def _check_weights(self, weights: Sequence[Tensor]) -> tuple[Checked, list[Tensor]] | str:
        design = self._kernel_design()
        if reason := check(design, weights):
            return reason
        # The stamp is of the copies, so a weight that needs one is copied for every call.
        weights = [weight.contiguous() for weight in weights]
        checked = Checked(design, weights, stamp(self._design_settings(self), weights))
        vars(self)["_checked"] = checked
        return checked, weights

    def _set_precision(self, precision: str) -> None:
        """int8 takes its copy of the weights now, so that the first call need not."""
        self._quantized = QuantizedWeights() if precision == "int8" else None
        if self._quantized and isinstance(int8 := precision_for("int8"), Int8):
            found = self._check_weights(self._kernel_weights())
            if not isinstance(found, str):
                self._quantized.of(*found, int8, 0)

    def _doubt_copy(self) -> None:
        if self._quantized:
            self._quantized.doubt()
            vars(self)["_shortcut"] = None

    def _load_from_state_dict(self, *arguments: Any, **options: Any) -> None:
        super()._load_from_state_dict(*arguments, **options)
        self._doubt_copy()  # inference tensors have no version that would show it

    def _get_name(self) -> str:
        own = next(
            kind for kind in type(self).__mro__ if kind.__module__.startswith("birnn.layers.")
        )
        name = f"birnn.{own.__name__}"
        return name if own is type(self) else f"{type(self).__name__} on {name}"

    def extra_repr(self) -> str:
        return super().extra_repr() + (", precision=int8" if self._quantized else "")
