package skillindex

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

// StaleRule is the rule that an index breaks when its skills have changed.
const StaleRule = "skill-index-stale"

var (
	ruleStale = diag.Rule{
		ID: StaleRule, Severity: diag.SeverityError, Fixable: true,
		Summary: "The skill index does not match the skills",
		Explanation: "The model is told of a skill that is gone, or not of one that is there. " +
			"clinectl's own commands keep the index in step; " +
			"after a change by hand, `clinectl skill index` or `clinectl lint --fix` writes it again.",
	}
	ruleMissing = diag.Rule{
		ID: "skill-index-missing", Severity: diag.SeverityNote,
		Summary: "The model cannot use some skills in full without an index",
		Explanation: "The CLI and the extension tell the model only a skill's name, never its folder, and cut a long one. " +
			"`clinectl skill index` writes a rule file that repairs all three, and changes no skill.",
	}
)

// Rules returns the rules of this package.
func Rules() []diag.Rule { return []diag.Rule{ruleStale, ruleMissing} }

// Check reports an index that clinectl wrote and that is out of date, with the fix.
func (x Index) Check(disk skills.Disk, data []byte) []diag.Finding {
	if !IsIndex(data) {
		return nil
	}
	current := x.Render(disk, data)
	if bytes.Equal(current, data) {
		return nil
	}
	const message = "the skill index is stale: it does not match the skills"
	finding := ruleStale.Finding(host.SDK.Names(), message, "write it again with: "+x.Command())
	finding.Path = x.Path
	finding.Fixable = true
	finding.Fix = []diag.Edit{{End: len(data), New: string(current)}}
	return []diag.Finding{finding}
}

// Missing notes an index that does not exist, where a skill is cut or has files of its own.
func (x Index) Missing() []diag.Finding {
	if platform.Exists(x.Path) {
		return nil
	}
	needing := slices.DeleteFunc(x.listed(store.View{}), func(skill *skills.Installed) bool {
		files, _ := os.ReadDir(skill.Root())
		return !skill.Truncated() && len(files) < 2
	})
	if len(needing) == 0 {
		return nil
	}
	message := fmt.Sprintf("the model is not told the folder of %s, which it needs to read long ones and open their files",
		diag.Count(len(needing), "skill"))
	return []diag.Finding{ruleMissing.Finding(host.SDK.Names(), message, "tell it with: "+x.Command())}
}

// Absent is the answer to a check of an index that does not exist.
func (x Index) Absent() diag.Finding {
	finding := ruleStale.Finding(host.SDK.Names(), "there is no skill index", "write it with: "+x.Command())
	finding.Path = x.Path
	return finding
}
