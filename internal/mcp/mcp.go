// Package mcp holds what the probe and the proxy both need of the protocol: lines and events, paged
// lists, and the HTTP client.
//
// Messages stay raw text. The SDK's client would repair or hide the very faults that the probe looks
// for, and would drop fields and round ids that the proxy must pass on.
package mcp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// StatelessProtocol has no initialize: each request says who asks. No Cline host speaks it.
const StatelessProtocol = "2026-07-28"

// AgreedProtocol returns the version with which clinectl itself answers an initialize that asks for
// this one.
func AgreedProtocol(asked string) string {
	if slices.Contains(host.AcceptedProtocols, asked) {
		return asked
	}
	return host.Protocol
}

// TrialVariable is set for a proxy that clinectl starts itself. Such a proxy starts its server at
// once, and never a second time.
const TrialVariable = "CLINECTL_TRIAL"

// TrialHomeVariable names the state folder in which such a proxy remembers what it sees.
// Without it, as in a dry run, the proxy stores nothing.
const TrialHomeVariable = "CLINECTL_TRIAL_HOME"

// The values of TrialVariable.
const (
	AsOffered = "offered" // the tools come as the model gets them
	// With WholeTools the proxy writes no log, and applies only its filters and lock to the tools.
	// Those that they hide come under HiddenTools in the list's result, so that one start shows all
	// that the server has.
	WholeTools = "whole"
)

// HiddenTools is a key of _meta.
const HiddenTools = "clinectl/hidden"

// ErrTooLarge is the error for a message that is not read to its end.
var ErrTooLarge = fmt.Errorf("a message is over the limit of %d MiB", diag.MaxMessageSize>>20)

// Pause waits, and reports false if ctx ended first.
func Pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
