package hooks

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"clinectl/internal/addons"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// Trial gives a call to the PreToolUse hooks. It calls no tool.
type Trial struct {
	Env  platform.Env
	Call Call
	// MayRun is asked once, before any hook of the repository runs. After a no, those are left out.
	MayRun func(brought []Hook) (bool, error)
}

// Result says whether each host would stop the call, and if not why.
type Result struct {
	Stopped  diag.Verdicts  `json:"stopped"`
	Findings []diag.Finding `json:"findings"`
}

// Run starts each hook once for each host that would start it.
func (t Trial) Run(ctx context.Context) (Result, error) {
	root, _ := t.Env.ProjectRoot()
	guards := Guards(t.Env, root)
	brought := slices.DeleteFunc(slices.Clone(guards), func(hook Hook) bool { return !hook.InProject })
	agreed := true
	if len(brought) > 0 {
		var err error
		if agreed, err = t.MayRun(brought); err != nil {
			return Result{}, err
		}
	}
	result := Result{Stopped: diag.Verdicts{}, Findings: []diag.Finding{}}
	for _, h := range host.All {
		result.Stopped[string(h)] = t.tryOn(ctx, h, guards, agreed, &result)
	}
	result.addUnfound(t.Env, root, guards)
	return result, ctx.Err()
}

func (t Trial) tryOn(ctx context.Context, h host.Host, guards []Hook, agreed bool, result *Result) diag.Verdict {
	root, _ := t.Env.ProjectRoot()
	root = cmp.Or(root, t.Env.Dir)
	isEditor := host.RunsHooksAsPrograms.Has(h)
	dir := t.Env.Dir
	if isEditor {
		dir = root
	}
	call := t.Call.On(h)
	var cancelling []string
	var anyFailed, anySkipped bool
	for _, hook := range guards {
		switch {
		case !hook.Hosts.Has(h):
		case hook.InProject && !agreed:
			anySkipped = true
			result.add(h, hook.Path, ruleNotRun, "the repository brings this hook, and it was not run without your consent",
				"read it, then run the command again with --yes")
		default:
			reply := answerOn(h, run(ctx, t.Env, h, hook.Path, dir, call.payload(h, root)))
			anyFailed = anyFailed || reply.failed
			if reply.cancels {
				cancelling = append(cancelling, hook.Path)
				continue
			}
			if reply.rule.ID == ruleAllows.ID && call.Tool != t.Call.Tool {
				reply.message += ", which it saw under the name " + call.Tool
			}
			result.add(h, hook.Path, reply.rule, reply.message, reply.hint)
		}
	}
	switch {
	case isEditor && anyFailed:
		for _, path := range cancelling {
			result.add(h, path, ruleFailed, "the hook asked to stop the call, but an editor ignores that when another hook fails",
				"correct the other hook")
		}
		return diag.No
	case anySkipped && (isEditor || cancelling == nil):
		return diag.Unknown
	}
	return diag.VerdictOf(cancelling != nil)
}

// add makes one finding of what several hosts have in common.
func (r *Result) add(h host.Host, path string, rule diag.Rule, message, hint string) {
	for i, f := range r.Findings {
		if f.Path == path && f.Message == message {
			r.Findings[i].Hosts = append(r.Findings[i].Hosts, string(h))
			return
		}
	}
	finding := rule.Finding([]string{string(h)}, message, hint)
	finding.Path = path
	r.Findings = append(r.Findings, finding)
}

// addUnfound says, for the hosts that do not stop the call, which guards they never start.
func (r *Result) addUnfound(env platform.Env, root string, guards []Hook) {
	passing := host.Where(func(h host.Host) bool { return r.Stopped[string(h)] == diag.No })
	unexplained := passing
	for _, hook := range guards {
		unexplained = unexplained.Without(hook.Hosts)
	}
	places := addons.NewPlaces(env)
	for _, finding := range lintGuards(places, root) {
		hosts := host.Named(finding.Hosts).Intersect(passing)
		if len(hosts) > 0 {
			finding.Hosts = hosts.Names()
			r.Findings = append(r.Findings, finding)
			unexplained = unexplained.Without(hosts)
		}
	}
	if len(unexplained) > 0 {
		r.Findings = append(r.Findings, ruleAllows.Finding(unexplained.Names(),
			"no "+host.PreToolUse+" hook is found by "+addons.Who(unexplained),
			"write one as .clinerules/hooks/"+programName(env, host.PreToolUse)))
	}
}

// lintGuards returns why files that may be meant as PreToolUse hooks are not started.
func lintGuards(places *addons.Places, root string) []diag.Finding {
	reasons := diag.RuleIDs([]diag.Rule{ruleName, ruleLink, ruleNotExecutable, ruleFolder, ruleFirstLine})
	var findings []diag.Finding
	for _, folder := range places.Folders(diag.KindHook, root) {
		_ = fs.WalkDir(os.DirFS(folder.Path), ".", func(inner string, entry fs.DirEntry, err error) error {
			event := resembledEvent(inner)
			if err != nil || entry.IsDir() || event != "" && event != host.PreToolUse {
				return nil // what cannot be read holds nothing for Cline either
			}
			file := addons.File{Place: addons.Place{Folder: folder, Inner: inner}, Path: filepath.Join(folder.Path, inner)}
			file.Data, _ = platform.ReadFile(file.Path) // its name alone can be the fault
			Check(places, &file)
			findings = append(findings, file.Findings...)
			return nil
		})
	}
	return slices.DeleteFunc(findings, func(f diag.Finding) bool { return !slices.Contains(reasons, f.Rule) })
}
