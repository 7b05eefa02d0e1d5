package mcp

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// ProxyFailureKey is the key, in the data of a JSON-RPC error, that holds a ProxyFailure.
const ProxyFailureKey = "clinectl"

// ProxyFailure marks an error as the proxy's own, and says what went wrong.
type ProxyFailure struct {
	Code  FailureCode `json:"code"`
	Cause string      `json:"cause"`
	Hint  string      `json:"hint,omitempty"`
}

// FailureCode is the kind of a ProxyFailure.
type FailureCode string

// The kinds of failure.
const (
	FailureNoAnswer    FailureCode = "no-answer"    // the server was not started or reached, or it died
	FailureLoginNeeded FailureCode = "login-needed" // the server asks for a login, and there is none
	FailureLoginEnded  FailureCode = "login-ended"  // the stored login is of no more use
)

// ReadProxyFailure reads the data of a JSON-RPC error. It finds none in a server's own error.
func ReadProxyFailure(data string) (failure ProxyFailure, found bool) {
	err := json.Unmarshal([]byte(gjson.Get(data, ProxyFailureKey).Raw), &failure)
	return failure, err == nil && failure.Code != ""
}

// NeedsLogin reports whether logging in would repair the failure.
func (f ProxyFailure) NeedsLogin() bool {
	return f.Code == FailureLoginNeeded || f.Code == FailureLoginEnded
}
