package repoinit

import (
	"context"
	"net/url"
	"os"
	"strings"
	"time"

	"clinectl/internal/diag"
	"clinectl/internal/proc"
	"clinectl/internal/redact"
	"clinectl/scaffold"
)

// checkOrigin refuses what cannot be committed as the place to get clinectl from.
func checkOrigin(from scaffold.Origin) error {
	if from.URL == "" && from.Rev != "" {
		return diag.Usage("--rev needs --repo-url")
	}
	for _, text := range []string{from.URL, from.Rev} {
		// Git would take the first for an option, and GitHub would evaluate the second.
		if strings.HasPrefix(text, "-") || strings.Contains(text, "${{") || diag.SafeLine(strings.TrimSpace(text)) != text {
			return diag.Usage("%q is not a git address or revision", redact.URL(text))
		}
	}
	address, err := url.Parse(from.URL)
	if err == nil && address.Host != "" && redact.URL(from.URL) != from.URL {
		return diag.Refuse("--repo-url holds a credential, which would be committed; nothing was changed").
			WithHint("give the address without it, and let git's credential helper supply it")
	}
	return nil
}

// headOf asks the repository at address for the commit of its default branch.
func headOf(ctx context.Context, address string) (commit string, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	git := proc.Command(ctx, "git", "ls-remote", "--", address, "HEAD")
	git.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	out, _ := git.Output() // a failure prints no commit
	commit, _, ok = strings.Cut(string(out), "\tHEAD\n")
	return commit, ok
}
