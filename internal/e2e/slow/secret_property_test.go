//go:build unix

package slow

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"clinectl/internal/testutil"
	"clinectl/internal/testutil/seeded"
)

// The server repeats its secret on stderr and in a tool's result, and the secret has no form that
// would give it away.
func TestNoStoredSecretAppearsInAnyOutput(t *testing.T) {
	t.Parallel()
	commands := []string{
		"mcp list", "mcp show demo", "mcp verify", "mcp tools demo", "mcp call demo inspect",
		"mcp export cursor --reveal", "mcp logs demo", "mcp wrap demo --on-demand --lock-tools",
		"mcp unwrap demo --dry-run", "mcp set demo -- fakemcp -stderr $SETTING -exit 1",
		"mcp rename demo other --dry-run", "mcp update demo --yes", "mcp remove demo --dry-run",
		"context", "doctor --verify", "history", "undo --dry-run", "secret list", "lint .",
	}
	seeded.Few(t, 12, func(r *rapid.T) {
		home := testutil.NewHome(t)
		core := rapid.StringMatching(`zq[a-z]{6}`).Draw(r, "core")
		endings := []string{"", ` "quoted"`, `\back$slash`, "&<ü>", "/a=b?c", "\nsecond line"}
		secret := core + rapid.SampledFrom(endings).Draw(r, "rest")
		run := func(input, line string) {
			c := exec.CommandContext(t.Context(), testutil.Clinectl(t), strings.Fields(line)...)
			c.Dir = home.Dir
			c.Env = testutil.HomeEnv(home.Dir)
			c.Stdin = strings.NewReader(input)
			output, err := c.CombinedOutput()
			if bytes.Contains(output, []byte(core)) || input != "" && err != nil {
				r.Fatalf("%s: %v\n%s", line, err, output)
			}
		}
		run(secret, "mcp add demo --secret SETTING -- fakemcp -stderr $SETTING")
		for _, command := range rapid.Permutation(commands).Draw(r, "order") {
			run("", rapid.SampledFrom([]string{"", "--json "}).Draw(r, "form")+command)
		}
	})
}
