package addons

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/skills"
)

// IsBinary reports whether the start of a file shows that it is not UTF-8 text.
func IsBinary(data []byte) bool {
	const sampled = 1 << 10
	return IsUTF16(data) || bytes.IndexByte(data[:min(len(data), sampled)], 0) >= 0
}

// IsUTF16 reports whether a file starts with the byte order mark of UTF-16.
func IsUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// CheckIsText reports whether the file is text. If not, the hosts that read it get garbage.
func (f *File) CheckIsText(readers host.Set) bool {
	if !IsBinary(f.Data) {
		return true
	}
	consequence := ", so it is read as garbage by " + Who(readers)
	if !IsUTF16(f.Data) {
		f.Report(AsWarning(ruleNotText), readers, "the file is not text"+consequence,
			"move it out of this folder, or save it as UTF-8")
		return false
	}
	var fix []diag.Edit
	converted, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(f.Data)
	if err == nil && !bytes.ContainsRune(converted, utf8.RuneError) {
		fix = []diag.Edit{{End: len(f.Data), New: string(converted)}}
	}
	f.Report(ruleNotText, readers, "the file is UTF-16"+consequence, "save it as UTF-8", fix...)
	return false
}

// safetyRules gives the rule here for each of those that the same check has in a skill.
var safetyRules = map[string]diag.Rule{
	"skill-credential": ruleCredential,
	"skill-invisible":  ruleInvisible,
	"skill-encoding":   ruleEncoding,
}

// CheckSafety finds credentials and invisible characters, as in a skill.
func (f *File) CheckSafety() {
	if IsBinary(f.Data) {
		return
	}
	for _, finding := range skills.LintSupporting(f.Path, f.Data, nil) {
		rule := safetyRules[finding.Rule]
		finding.Rule = rule.ID
		finding.Severity = rule.Severity
		finding.Message = strings.Replace(finding.Message, "the skill ", "the file ", 1)
		f.Findings = append(f.Findings, finding)
	}
}
