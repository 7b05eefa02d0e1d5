package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/redact"
	"clinectl/internal/servers"
)

// prompter is the servers.Prompter at the other end of the streams.
type prompter struct{ *app }

func (p prompter) CanAsk() bool { return p.canAsk() }
func (p prompter) Consent(ctx context.Context, question string) error {
	return p.consent(ctx, question)
}
func (p prompter) Stdin(ctx context.Context) ([]byte, error) { return p.readStdin(ctx) }
func (p prompter) Say(text diag.Styled)                      { p.Err.Line("%s", text) }
func (p prompter) Warn(message, hint string)                 { p.warn(message, hint) }
func (p prompter) Report(findings []diag.Finding)            { p.Err.Findings(findings) }

func (p prompter) Secret(ctx context.Context, name string) (string, error) {
	return p.readSecret(ctx, name)
}

func (p prompter) ShowDiff(diff string) { p.Err.Diff(diff) }

func (p prompter) Show(review servers.Review) {
	d := describeReview(review)
	d.print(p.Err, review.Title)
	if review.Before != nil {
		before := describeReview(*review.Before)
		if changed := append(before.without(d, "was"), d.without(before, "now")...); len(changed) > 0 {
			changed.print(p.Err, "What changed")
		}
	}
	if review.Masked {
		p.Err.Line("  %s", diag.Dim.Of(redact.Mask+" hides what looks like a credential; --reveal shows it"))
	}
}

func describeReview(review servers.Review) (d details) {
	d.addLaunch(review.Server)
	d.add("through", review.Through)
	d.add("gets secrets", strings.Join(review.Secrets, ", "))
	d.add("gets variables", strings.Join(review.Variables, ", "))
	d.add("auto-approves", strings.Join(review.Server.AutoApprove, ", "))
	d.add("proxy", review.Options)
	d.add("replaces that of", review.Replaces)
	if seconds := review.Server.Timeout; seconds != 0 && seconds != host.DefaultTimeout {
		d.add("timeout", fmt.Sprintf("%v s", seconds))
	}
	if review.Server.Disabled {
		d.add("state", "disabled")
	}
	return d
}

// canAsk reports whether the command may prompt.
func (a *app) canAsk() bool { return a.Interactive && !a.yes }

// consent asks before something that needs a yes. --yes gives it; without a terminal the error names that flag.
func (a *app) consent(ctx context.Context, question string) error {
	if a.yes {
		return nil
	}
	if !a.Interactive {
		return diag.Refuse("this needs your consent, and there is no terminal to ask on; nothing was changed").
			WithHint("read the above, then run the command again with --yes")
	}
	agreed, err := a.Confirm(ctx, question, false)
	if err == nil && !agreed {
		return diag.Refuse("declined; nothing was changed")
	}
	return err
}

func (a *app) warn(message, hint string) {
	a.Err.Line("%s %s", diag.Yellow.Of("warning:"), message)
	if hint != "" {
		a.Err.Line("  %s %s", diag.Cyan.Of("hint:"), hint)
	}
}

// readSecret gets a value from a prompt, or from stdin when that is not a terminal.
func (a *app) readSecret(ctx context.Context, name string) (string, error) {
	if a.canAsk() {
		value, err := a.AskHidden(ctx, "Value of the secret "+name)
		return strings.TrimSpace(value), err
	}
	if a.InIsTerminal() {
		return "", diag.Usage("the value of the secret %s is needed, and nothing may prompt for it", name).
			WithHint("pipe it in: %s", diag.UserShell().FromFile(diag.Shell("clinectl", "secret", "set", name), "FILE"))
	}
	data, err := a.readStdin(ctx)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	value := trimBlankLines(string(data))
	if value != strings.TrimSpace(value) {
		a.warn("the value of "+name+" starts or ends with white space, which is kept", "if that is a slip, set it again without")
	}
	return value, err
}

// trimBlankLines drops the blank lines around a text, and its last line end.
func trimBlankLines(text string) string {
	lines := slices.Collect(strings.Lines(text))
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return strings.TrimRight(strings.Join(lines, ""), "\r\n")
}
