"""Exclusion rules. The study file holds them, so this module loads without pandas."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import InputError, suggest

QUICKEST_MS = 200  # nobody reads a phrase and finds its picture sooner


class ExclusionRules(BaseModel):
    """Who and what is left out of the analysis. The defaults drop only untrustworthy trials."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    min_accuracy: float = Field(
        default=0, ge=0, le=1, description="Leave out people with a lower share of right answers."
    )
    min_catch_accuracy: float = Field(
        default=0,
        ge=0,
        le=1,
        description="Leave out people with a lower share of catch trials right.",
    )
    min_rt_ms: float = Field(
        default=QUICKEST_MS, ge=0, description="Leave out responses that came sooner."
    )
    drop_flagged: bool = Field(
        default=True, description="Leave out flagged trials (hidden tab, resized window and so on)."
    )
    drop_wrong_times: bool = Field(
        default=True, description="Leave wrong answers out of the analysis of time."
    )
    outliers: Literal["none", "trim", "replace"] = Field(
        default="none",
        description="Far-out times are kept (none), dropped (trim) or set to the mean.",
    )
    outlier_sd: float = Field(default=2, gt=0, description="How many SDs from the mean is far out.")

    def as_in_2007(self) -> Self:
        """Belz and Gatt kept every answer and its time, however quick or wrong."""
        return self.model_copy(update={"min_rt_ms": 0, "drop_wrong_times": False})

    def with_safe_times(self) -> Self:
        """These rules, made as strict as the defaults about quick and wrong answers."""
        floor = max(self.min_rt_ms, QUICKEST_MS)
        return self.model_copy(update={"min_rt_ms": floor, "drop_wrong_times": True})

    def amended(self, changes: Mapping[str, object]) -> Self:
        """These rules with some replaced. Values may be text, as on a command line."""
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            known = type(self).model_fields
            faults = {str(fault["loc"][0]): fault["msg"] for fault in error.errors()}
            raise InputError(
                *(
                    f"The rule {name}={changes[name]}: {why}."
                    if name in known
                    else f"There is no rule '{name}'.{suggest(name, known)}"
                    for name, why in faults.items()
                )
            ) from None
