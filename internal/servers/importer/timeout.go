package importer

import (
	"fmt"
	"math"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
)

// readTimeout merges the client's limits into Cline's one, which covers starting, listing tools
// and each call.
func (e *entry) readTimeout() {
	start, call := e.takeLimits()
	wanted := call
	if call == 0 && start > host.DefaultTimeout {
		wanted = start
	}
	if wanted == 0 {
		if start > 0 && start != host.DefaultTimeout {
			e.reportTimeout(e.value, "its %v s limit on starting is not kept: "+
				"Cline's one timeout also limits tool calls, so it stays at %d s", start, host.DefaultTimeout)
		}
		return
	}
	timeout := min(max(wanted, host.MinTimeout), host.MaxTimeout)
	e.draft.Server.Timeout = timeout
	if timeout != wanted {
		e.reportTimeout(e.value, "its timeout of %v s becomes %v s: Cline allows %d to %d",
			wanted, timeout, host.MinTimeout, host.MaxTimeout)
	} else if start > timeout {
		e.reportTimeout(e.value, "it had %v s to start, and now has its tool timeout of %v s: "+
			"Cline has one limit for both", start, timeout)
	}
}

// takeLimits returns the seconds that the entry allows for its start and for a call, or 0.
func (e *entry) takeLimits() (start, call float64) {
	call = e.takeSeconds("tool_timeout_sec", seconds)
	start = e.takeSeconds("startup_timeout_sec", seconds)
	start = max(start, e.takeSeconds("startup_timeout_ms", milliseconds))
	general := e.takeSeconds("timeout", e.client.timeoutUnit)
	if e.client == openCode {
		return max(start, general), call
	}
	return start, max(call, general)
}

// takeSeconds reads a duration. Where the unit is not known, perSecond is 0 and the size decides.
func (e *entry) takeSeconds(key string, perSecond float64) float64 {
	value := e.take(key)
	if !value.Exists() {
		return 0
	}
	number := value.Float()
	isPositive := number > 0 && !math.IsInf(number, 0) && !value.IsBool()
	if !isPositive {
		message := key + " is left out: it is not a positive number"
		e.report(ruleDropped, value, message, e.setHint("--timeout SECONDS"))
		return 0
	}
	isLargeInUnknownUnit := perSecond == 0 && number >= milliseconds
	isTooLargeForSeconds := key == "timeout" && perSecond == seconds && number > host.MaxTimeout
	if isLargeInUnknownUnit || isTooLargeForSeconds {
		e.reportTimeout(value, "its timeout of %v is taken for milliseconds", number)
		return number / milliseconds
	}
	return number / max(perSecond, seconds)
}

func (e *entry) reportTimeout(at gjson.Result, format string, args ...any) {
	e.report(ruleChanged, at, fmt.Sprintf(format, args...), e.setHint("--timeout SECONDS"))
}
