package probe

import (
	"context"
	"errors"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp"
	"clinectl/platform"
)

// Open connects to a server in order to try it, giving it all that any host would: this shell's
// environment and folder, and ${env:NAME} expanded. Under reveal, its data keeps its credentials.
func Open(ctx context.Context, env platform.Env, target Target, reveal bool) (*Session, error) {
	seen := &observation{launch: lenientLaunch(env, target)}
	seen.reveal = reveal
	if !reveal {
		seen.addStoredSecrets(ctx)
	}
	session := connect(ctx, seen)
	if seen.err == nil {
		return session, nil
	}
	session.Close()
	seen.checkLogin(ctx)
	seen.lookBehindProxy(ctx)
	return nil, seen.asError(ctx)
}

// asError gives the failure of the last request as a command reports it.
func (o *observation) asError(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	finding := o.failure()
	if errors.Is(o.err, errTooLarge) {
		return diag.Fail("%s", finding.Message).WithHint("%s", finding.Hint)
	}
	if !o.greeted() && finding.Rule == ruleHTTPStatus.ID {
		finding.Hint = "see whether it speaks the other transport: clinectl mcp verify " + diag.Shell(o.Name)
	}
	return diag.Refuse("%s", finding.Message).WithHint("%s", finding.Hint)
}

// ask sends a request and waits as long as Cline would. On failure the observation holds the cause.
func (s *Session) ask(ctx context.Context, method, params string) (gjson.Result, bool) {
	ctx, cancel := context.WithTimeoutCause(ctx, host.Timeout(s.seen.Timeout), errTimeout)
	defer cancel()
	var result gjson.Result
	s.seen.step = method
	result, s.seen.err = s.request(ctx, method, params)
	if s.seen.err != nil && ctx.Err() != nil {
		s.cancel(ctx, context.Cause(ctx).Error())
	}
	return result, s.seen.err == nil
}

// Tools returns the tools of every page, and findings that say why some host lacks any of them.
func (s *Session) Tools(ctx context.Context) ([]Tool, []diag.Finding, error) {
	seen := s.seen
	s.listTools(ctx)
	switch {
	case isMethodNotFound(seen.err):
		return []Tool{}, []diag.Finding{}, nil
	case isOverLimit(seen.laterErr):
		return nil, nil, overLimitError(methodListTools, seen.laterErr)
	case seen.laterErr != nil:
		seen.err = seen.laterErr
	}
	if seen.err != nil {
		return nil, nil, seen.asError(ctx)
	}
	result := newResult(seen.Name)
	tools := seen.judge(&result)
	return tools, asWarnings(result.Findings), nil
}

// isOverLimit is true of the errors for a list that clinectl does not read to its end.
func isOverLimit(err error) bool {
	return errors.Is(err, mcp.ErrEndless) || errors.Is(err, mcp.ErrTooManyItems)
}

func overLimitError(method string, cause error) error {
	hint := "the server must leave nextCursor out of its last page"
	if errors.Is(cause, mcp.ErrTooManyItems) {
		hint = "have the server list fewer"
	}
	return diag.Fail("%s: %w", method, cause).WithHint("%s", hint)
}

// asWarnings is for commands whose answer is not a verdict.
func asWarnings(findings []diag.Finding) []diag.Finding {
	for i := range findings {
		if findings[i].Severity == diag.SeverityError {
			findings[i].Severity = diag.SeverityWarning
		}
	}
	return findings
}
