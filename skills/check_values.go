package skills

import (
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
)

// looksLikeComment reports whether the # at offset stands apart from the text before it, as a comment would.
func looksLikeComment(text string, offset int) bool {
	before := strings.TrimRight(text[:offset], " \t")
	spaced := offset+1 == len(text) || isSpace(text[offset+1])
	followsSentence := before == "" || strings.IndexByte(".!?\n", before[len(before)-1]) >= 0
	return spaced && (offset-len(before) > 1 || followsSentence)
}

// isHashInText reports whether the # at offset is certainly part of a sentence: "issue #12", "post to #releases".
func isHashInText(text string, offset int) bool {
	if offset < 2 || offset+1 == len(text) || isSpace(text[offset-2]) {
		return false
	}
	next := text[offset+1]
	return isDigit(next) || 'a' <= next && next <= 'z' && text[offset-2] != '.'
}

// checkValues finds a description that parses, but not to what was written.
func (l *linter) checkValues() {
	field, _ := l.Field("description")
	if field.node == nil || !field.kindOn(host.CLI).isStringOrNull() || field.node.Style&blockStyles != 0 {
		return
	}
	written := l.written(field)
	hosts := l.seeing(host.All)
	line := l.text[:lineEnd(l.text, field.ValueEnd)]
	hash := skipBlanks(line, field.ValueEnd)
	switch {
	case strings.HasPrefix(written, `"`) && drivePath().MatchString(written) && !strings.Contains(written, `\\`):
		l.report(ruleValueMisread, hosts, field.ValueStart,
			"in double quotes the backslashes of a Windows path are escapes, so the description is garbled", "use single quotes")
	case field.node.Style&quotedStyles != 0:
	case field.node.Anchor != "" && !strings.Contains(l.text[field.ValueEnd:l.block.end], "*"+field.node.Anchor):
		l.report(ruleValueMisread, hosts, field.ValueStart,
			"YAML takes a first word that starts with & for an anchor, so the description loses it", "put the value in quotes")
	case strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") && !l.Hosts.Has(host.Legacy):
		l.report(ruleValueMisread, hosts, field.ValueStart,
			"YAML takes a first word that starts with ! for a tag, so the description loses it", "put the value in quotes")
	case hash < len(line) && line[hash] == '#' && !looksLikeComment(line, hash):
		var fix []diag.Edit
		whole := strings.TrimRight(line[field.ValueStart:], " \t")
		if written != "" && isHashInText(line, hash) {
			whole = whole[:textLength(whole)]
			fix = append(fix, diag.Edit{Start: field.ValueStart, End: field.ValueStart + len(whole), New: quote(whole)})
		}
		l.report(ruleValueMisread, hosts, hash, `" #" starts a YAML comment, so Cline loses the rest of the description: `+
			quoteShort(line[hash:]),
			"put the value in quotes; a real comment then goes after them", fix...)
	}
}
