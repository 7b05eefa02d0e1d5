package lint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/fileversion"
	"clinectl/internal/skillops/skillindex"
	"clinectl/internal/store"
	"clinectl/platform"
)

// BaselineFile is where a project records the findings that it has accepted for now, from its root.
const BaselineFile = ".cline/lint-baseline.json"

const baselineVersion = 1

// baseline counts the accepted findings.
type baseline map[baselineKey]int

// baselineKey tells one finding from another without its position, so that lines can move.
type baselineKey struct {
	Path    string `json:"path"` // from the project's root, with forward slashes
	Rule    string `json:"rule"`
	Subject string `json:"subject,omitempty"` // a hash of what it is about
}

type baselineEntry struct {
	baselineKey
	Count int `json:"count"`
}

func (l Linter) baselinePath() string { return l.Env.Join(l.Config.root, BaselineFile) }

// keyOf returns false for a finding outside the project.
func (l Linter) keyOf(f diag.Finding) (baselineKey, bool) {
	relative, err := filepath.Rel(l.Config.root, l.Env.Abs(f.Path))
	key := baselineKey{Path: filepath.ToSlash(relative), Rule: f.Rule}
	if subject := subjectOf(f); subject != "" {
		sum := sha256.Sum256([]byte(subject))
		key.Subject = fmt.Sprintf("%x", sum[:4])
	}
	return key, err == nil && filepath.IsLocal(relative)
}

// subjectOf returns what stays the same while a fault does. It holds no credential, as a finding holds none.
func subjectOf(f diag.Finding) string {
	switch {
	case f.Rule == "skill-drift":
		// Only the message names the pin. Stored baselines hold its hash, so it must not be reworded.
		return f.Message
	case f.Subject != "":
		return f.Server + "\n" + f.Subject
	case f.Server != "":
		// Cline and formatters lay JSON out anew, so its lines say nothing.
		return f.Server
	case f.Rule == TruncatedRule:
		// It points at where the cut falls, which any edit moves.
		return ""
	}
	return host.Trim(f.Source)
}

// hideKnown drops the findings that the baseline has, and counts them.
func (l Linter) hideKnown(known baseline, findings []diag.Finding) (fresh []diag.Finding, hidden int) {
	if len(known) == 0 {
		return findings, 0
	}
	left := maps.Clone(known)
	take := func(f diag.Finding) bool {
		key, inProject := l.keyOf(f)
		if !inProject || left[key] <= 0 {
			return false
		}
		left[key]--
		return true
	}
	all := len(findings)
	fresh = slices.DeleteFunc(findings, func(f diag.Finding) bool {
		// The first baselines told a server's findings apart by the server's name alone.
		byServer := f
		byServer.Subject = ""
		return mayBeAccepted(f) && (take(f) || take(byServer))
	})
	return fresh, all - len(fresh)
}

// renewBaseline replaces what is known of the paths that were checked, and forgets the files that are gone.
func (l Linter) renewBaseline(known baseline, paths []string, findings []diag.Finding) baseline {
	renewed := baseline{}
	for key, count := range known {
		file := l.Env.Join(l.Config.root, key.Path)
		wasChecked := slices.ContainsFunc(paths, func(path string) bool { return isWithin(file, l.Env.Abs(path)) })
		if kind := l.kindOf(Input{Path: file}); !isAbsent(file) && (!wasChecked || kind != "" && !l.covers(kind)) {
			renewed[key] = count
		}
	}
	for _, f := range findings {
		if key, inProject := l.keyOf(f); inProject && !isAbsent(l.Env.Abs(f.Path)) && mayBeAccepted(f) {
			renewed[key]++
		}
	}
	return renewed
}

// mayBeAccepted is false where one accepted finding would hide later ones: a stale index hides every
// further change, and a credential hides the next one in its place, since a finding holds no value.
func mayBeAccepted(f diag.Finding) bool {
	isCredential := strings.HasSuffix(f.Rule, "-credential")
	return !isCredential && !f.OverLimit && f.Rule != ruleNotChecked.ID && f.Rule != skillindex.StaleRule
}

func (j Job) writeBaseline(ctx context.Context, known baseline) (store.Outcome, error) {
	if j.Config.root == "" {
		return store.Outcome{}, diag.Usage("the home folder is not a project, so it has no baseline").
			WithHint("run this in the project's folder")
	}
	path := j.baselinePath()
	if err := store.CheckInside(j.Config.root, path); err != nil {
		return store.Outcome{}, err
	}
	return j.Store.Apply(ctx, store.EditFile(path, func([]byte) ([]byte, error) { return known.encode() }))
}

// encode puts each entry on a line of its own, in order, so that branches merge.
func (b baseline) encode() ([]byte, error) {
	keys := slices.SortedFunc(maps.Keys(b), func(x, y baselineKey) int {
		return cmp.Or(cmp.Compare(x.Path, y.Path), cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.Subject, y.Subject))
	})
	lines := make([]string, len(keys))
	for i, key := range keys {
		line, err := json.Marshal(baselineEntry{key, b[key]})
		if err != nil {
			return nil, err
		}
		lines[i] = "\n    " + string(line)
	}
	return fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"findings\": [%s\n  ]\n}\n", baselineVersion, strings.Join(lines, ",")), nil
}

func (l Linter) readBaseline() (baseline, error) {
	if l.Config.root == "" {
		return nil, nil
	}
	path := l.baselinePath()
	data, err := platform.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, store.ReadError(path, err)
	}
	return parseBaseline(path, data)
}

func parseBaseline(path string, data []byte) (baseline, error) {
	const rewrite = "restore it from git, or write it anew with: clinectl lint --write-baseline"
	if err := fileversion.Check(path, data, baselineVersion); err != nil {
		return nil, err
	}
	var stored struct {
		Version  int             `json:"version"`
		Findings []baselineEntry `json:"findings"`
	}
	data = bom.Trim(data)
	err := json.Unmarshal(data, &stored)
	syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case isSyntax:
		line, column := diag.NewLines(data).Position(int(syntax.Offset) - 1)
		return nil, diag.Fail("%s:%d:%d: the baseline is not strict JSON in UTF-8: %w", path, line, column, err).WithHint(rewrite)
	case err != nil || stored.Version != baselineVersion:
		return nil, diag.Fail(`%s is no baseline: it needs "version": %d and a list of "findings"`, path, baselineVersion).WithHint(rewrite)
	}
	known := baseline{}
	for _, entry := range stored.Findings {
		known[entry.baselineKey] += entry.Count
	}
	return known, nil
}
