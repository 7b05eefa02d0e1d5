package proxy

import (
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"clinectl/internal/diag"
	"clinectl/internal/mcp"
)

// ownPrefix starts every text that comes from the proxy and not from its server.
const ownPrefix = "clinectl proxy: "

// verifyHint is the next step for a failure that the proxy cannot explain further.
const verifyHint = "see why with: clinectl mcp verify"

// codedError is a failure of a kind that callers treat specially.
type codedError struct {
	error
	code mcp.FailureCode
}

func (e codedError) Unwrap() error { return e.error }

// withHint returns an error's text, followed by its hint if it has one.
func withHint(err error) string {
	if hint := diag.HintOf(err); hint != "" {
		return err.Error() + "; " + hint
	}
	return err.Error()
}

// newFailure returns the reply to a request that the proxy could not get answered. Its message is
// for people and models, and its data says the same to clinectl.
func newFailure(id gjson.Result, err error) message {
	failure := mcp.ProxyFailure{Code: mcp.FailureNoAnswer, Cause: err.Error()}
	if coded, ok := errors.AsType[codedError](err); ok {
		failure.Code = coded.code
	}
	if hint := diag.HintOf(err); hint != verifyHint { // it is verify that reads the data
		failure.Hint = hint
	}
	reply := newError(id, codeInternal, withHint(err))
	data, _ := json.Marshal(failure) // strings always encode
	return reply.with("error.data."+mcp.ProxyFailureKey, string(data))
}

// needsLogin reports whether a reply is the proxy's own error for a missing or spent login.
func needsLogin(reply message) bool {
	failure, _ := mcp.ReadProxyFailure(reply.failure.Get("data").Raw)
	return failure.NeedsLogin()
}
