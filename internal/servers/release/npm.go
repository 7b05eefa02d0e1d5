package release

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// npmOptions are those of npx that bear on the choice of a release, beside the ones that name a
// registry.
var npmOptions = []string{
	"--userconfig", "--globalconfig", "--before", "--min-release-age", "--tag",
	"--proxy", "--https-proxy", "--cafile",
}

// askNPM lets npm choose a release. Unlike npm view, npm pack chooses as npx does: it passes over
// a release that is too young for min-release-age, is deprecated, or needs another Node.
func (q query) askNPM(ctx context.Context, wanted string) (string, error) {
	args := []string{
		"pack", "--dry-run", "--json", "--ignore-scripts",
		"--prefer-online", "--fetch-retries=0", "--no-update-notifier",
	}
	for _, option := range q.options(npmOptions) {
		args = append(args, strings.Replace(option, "--config.", "--", 1)) // pnpm's spelling
	}
	args = append(args, "--", q.name+"@"+cmp.Or(wanted, "*"))
	output, err := q.run(ctx, "", "npm", args...)
	answer := gjson.Parse(output)
	if summary, _, _ := strings.Cut(answer.Get("error.summary").Str, "\n"); summary != "" {
		return "", errors.New("npm says: " + summary)
	}
	// The answer is a list, or in later versions of npm an object by name.
	return answer.Get("@values.0.version").Str, err
}

// installedNPM returns the version of an installed copy that npx would run without asking the
// registry, or "".
func (q query) installedNPM(ctx context.Context, wanted string) string {
	if !slices.Contains([]string{"npx", "npm"}, q.line.Program) || !isNPMRange(wanted) {
		return ""
	}
	var places []string
	if q.server.Cwd != "" {
		places = append(places, "--global=false")
	}
	if _, selectsPackage := q.line.Option("--package"); !selectsPackage {
		places = append(places, "--global")
	}
	for _, place := range places {
		// It fails when nothing matches, and for faults of other packages, which do not stop npx.
		output, _ := q.run(ctx, "", "npm", "ls", place, "--json", "--depth=0", "--no-update-notifier",
			"--", q.name+"@"+cmp.Or(wanted, "*"))
		if version := gjson.Get(output, "dependencies."+gjson.Escape(q.name)+".version").Str; version != "" {
			return version
		}
	}
	return ""
}
