package probe

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/mcp/wrap"
	"clinectl/internal/redact"
	"clinectl/platform"
)

// explainEditors names what an exact run for an editor lacked, as far as the server's own words tell.
func explainEditors(editors observation) observation {
	if editors.err != nil {
		editors.cause = editors.evidentDifference()
	}
	return editors
}

// explainDifference finds out what the server has in the CLI and lacks in an editor.
func explainDifference(ctx context.Context, editors, cli observation) observation {
	switch {
	case editors.err == nil || cli.err != nil:
	case cli.framed:
		editors.err = errFramed
	case errors.Is(editors.err, errTimeout):
		editors.cause = editors.evidentDifference()
		if editors.cause == nil && len(editors.downloadVariables()) > 0 {
			editors.cause = editors.needsVariables(editors.downloadVariables(), "may need")
		}
	default:
		editors.cause = editors.evidentDifference()
		if editors.cause == nil {
			editors.cause = searchDifference(ctx, editors, cli)
		}
	}
	return editors
}

// evidentDifference looks at the entry and at the server's last words, and starts nothing.
func (o *observation) evidentDifference() *diag.Finding {
	said := o.stderr + "\n" + o.stray + "\n" + o.err.Error()
	endsName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.FieldsFunc(said, endsName)
	isUnmentioned := func(name string) bool { return name == "_" || !slices.Contains(words, name) }
	named := slices.DeleteFunc(o.withheld(), isUnmentioned)
	if len(named) > 0 {
		return o.needsVariables(named, "needs")
	}
	there := o.environment()
	here := o.env
	here.Dir = here.Abs(o.Cwd)
	if errors.Is(o.err, errNoFolder) && platform.Exists(here.Dir) {
		return o.needsFolder(fmt.Sprintf(`its "cwd", %q, is relative`, o.Cwd))
	}
	inner := wrap.Inner(o.Server)
	for i, word := range append([]string{inner.Command}, inner.Args...) {
		isPath := i > 0 || filepath.Base(word) != word
		if isPath && platform.Exists(here.Abs(word)) && !platform.Exists(there.Abs(word)) {
			return o.needsFolder(fmt.Sprintf("%q is a relative path", o.quote(word)))
		}
	}
	return nil
}

// searchDifference gives the editors' launch the CLI's folder, and then ever fewer of its variables.
func searchDifference(ctx context.Context, editors, cli observation) *diag.Finding {
	const longestSearch = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, min(longestSearch, host.Timeout(editors.Timeout)-cli.startTook))
	defer cancel()
	trial := editors.launch
	names := editors.withheld()
	trial.fromHere = true
	works := func(lent int) bool {
		trial.lent = names[:lent]
		return observe(ctx, trial, nil).err == nil
	}
	if trial.environment().Dir != editors.environment().Dir && works(0) {
		return editors.needsFolder("it needs the files of the working folder")
	}
	needed := sort.Search(len(names), func(i int) bool { return works(i + 1) })
	if needed == len(names) || ctx.Err() != nil {
		return nil
	}
	return editors.needsVariables(names[needed:needed+1], "needs")
}

func (o *observation) needsVariables(names []string, verb string) *diag.Finding {
	flags := make([]string, len(names))
	for i, name := range names {
		flags[i] = fmt.Sprintf(`-e %s="$%[1]s"`, name)
		if redact.IsSecretName(name) {
			flags[i] = "--secret " + name
		}
	}
	const problem = "the server %s %s, which only this shell provides: an editor passes on PATH, " +
		"HOME and little else, and the CLI's hub the variables of whichever shell started it"
	message := fmt.Sprintf(problem, verb, strings.Join(names, " and "))
	hint := o.set(strings.Join(flags, " "))
	return new(ruleShellVariable.Finding(nil, message, hint))
}

func (o *observation) needsFolder(because string) *diag.Finding {
	return new(ruleRelativePath.Finding(nil,
		"the server starts only from this folder, and an editor starts it elsewhere: "+because,
		o.set("--cwd "+diag.Shell(o.env.Abs(o.Cwd)))))
}
