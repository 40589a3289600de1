# Generated. To update: PORTHOLE_BLESS=1 cargo test references
"""An exception for each code of a refusal."""

from ._exceptions import PortholeError as PortholeError
from ._exceptions import Refusal as Refusal
from ._exceptions import ServerError as ServerError


class AmbiguousLocation(Refusal):
    code = "AMBIGUOUS_LOCATION"


class AuthRequired(Refusal):
    code = "AUTH_REQUIRED"


class BadParams(Refusal):
    code = "BAD_PARAMS"


class BlockedBySite(Refusal):
    code = "BLOCKED_BY_SITE"


class BudgetExhausted(Refusal):
    code = "BUDGET_EXHAUSTED"


class ConfirmationRequired(Refusal):
    code = "CONFIRMATION_REQUIRED"


class Conflict(Refusal):
    code = "CONFLICT"


class CredentialRefused(Refusal):
    code = "CREDENTIAL_REFUSED"


class LaneUnsupported(Refusal):
    code = "LANE_UNSUPPORTED"


class LoopDetected(Refusal):
    code = "LOOP_DETECTED"


class ModalBlocked(Refusal):
    code = "MODAL_BLOCKED"


class NavigationBlocked(Refusal):
    code = "NAVIGATION_BLOCKED"


class NotFound(Refusal):
    code = "NOT_FOUND"


class NotImplemented(Refusal):
    code = "NOT_IMPLEMENTED"


class PageUnreachable(Refusal):
    code = "PAGE_UNREACHABLE"


class RangeOutOfBounds(Refusal):
    code = "RANGE_OUT_OF_BOUNDS"


class ReadOnlyMode(Refusal):
    code = "READ_ONLY_MODE"


class StaleAnchor(Refusal):
    code = "STALE_ANCHOR"


class TargetChanged(Refusal):
    code = "TARGET_CHANGED"


class Timeout(Refusal):
    code = "TIMEOUT"


class UnsupportedContent(Refusal):
    code = "UNSUPPORTED_CONTENT"


class ValidationFailed(Refusal):
    code = "VALIDATION_FAILED"
