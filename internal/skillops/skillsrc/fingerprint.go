package skillsrc

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/adrg/frontmatter"
	"go.yaml.in/yaml/v4"

	"clinectl/internal/bom"
	"clinectl/internal/cline/host"
	"clinectl/internal/store"
	"clinectl/skills"
)

const hashPrefix = "sha256:"

// Fingerprint identifies a skill's content, leaving out what is no edit: line ends, permissions,
// whether it is disabled, and its local name. How it is computed is part of the lock file's format.
type Fingerprint struct {
	Hash string `json:"hash"`
	// Comments covers the frontmatter's comments, if it has any. They are apart from Hash because
	// Cline's own switch drops them when it disables a skill.
	Comments string `json:"comments,omitempty"`
}

// matches reports whether a folder with this fingerprint is an unedited copy of pinned.
func (f Fingerprint) matches(pinned Fingerprint) bool {
	return f.Hash == pinned.Hash && (f.Comments == "" || f.Comments == pinned.Comments)
}

// isEmpty is true of a missing folder, and of one that git left behind because it holds litter.
func (f Fingerprint) isEmpty() bool { return f == fingerprint("", nil) }

// fingerprint identifies the skill that is, or will be, in folder.
func fingerprint(folder string, tree store.Tree) Fingerprint {
	var found Fingerprint
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		data := tree[name].Data
		if tree[name].Mode.IsDir() || isLitter(name) {
			continue
		}
		if !skills.IsBinary(data) {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		}
		if name == host.SkillFileName {
			data, found.Comments = canonicalSkillFile(filepath.Base(folder), data)
		}
		fmt.Fprintf(digest, "%s\x00%x\n", name, sha256.Sum256(skills.Readdress(data, folder, "*")))
	}
	found.Hash = fmt.Sprintf("%s%x", hashPrefix, digest.Sum(nil))
	return found
}

// canonicalSkillFile gives the frontmatter by its values, since Cline's switch also rewrites its
// quoting and layout. Comments is their hash, or empty.
func canonicalSkillFile(name string, data []byte) (canonical []byte, comments string) {
	data = bom.Trim(data)
	skill := skills.Parse(name, data)
	var document yaml.Node
	// Only what Cline loads is parsed again: that rules out YAML that is too deep or too large.
	if skill.Loads.Overlaps(host.UsesSharedSkillLoader) {
		_, _ = frontmatter.Parse(bytes.NewReader(data[:skill.BodyStart]), &document, frontmatter.NewFormat("---", "---", yaml.Unmarshal))
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return withoutLocalLines(skill, data), ""
	}
	var values strings.Builder
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if !isLocalField(name, pair[0].Value, pair[1].Value) {
			writeValues(&values, pair...)
		}
	}
	if lines := commentLines(&document); len(lines) > 0 {
		slices.Sort(lines)
		comments = fmt.Sprintf("%s%x", hashPrefix, sha256.Sum256([]byte(strings.Join(lines, "\n"))))
	}
	return append([]byte(values.String()+"\n"), data[skill.BodyStart:]...), comments
}

// isLocalField reports whether a field belongs to this copy, and not to the skill.
func isLocalField(folderName, key, value string) bool {
	return key == "disabled" || key == "enabled" || key == "name" && value == folderName
}

// withoutLocalLines serves a skill whose frontmatter has no values to go by.
func withoutLocalLines(skill *skills.Skill, data []byte) []byte {
	for _, field := range skill.Fields {
		if !isLocalField(skill.Folder, field.Key, field.Value()) {
			continue
		}
		if shorter, err := skills.DeleteField(data, field.Key); err == nil {
			data = shorter
		}
	}
	return data
}

func writeValues(out *strings.Builder, nodes ...*yaml.Node) {
	for _, node := range nodes {
		switch node.Kind {
		case yaml.MappingNode:
			out.WriteString("{")
			writeValues(out, node.Content...)
			out.WriteString("}")
		case yaml.SequenceNode:
			out.WriteString("[")
			writeValues(out, node.Content...)
			out.WriteString("]")
		case yaml.AliasNode:
			out.WriteString("*" + strconv.Quote(node.Value))
		default:
			out.WriteString(scalarValue(node))
		}
	}
}

func scalarValue(node *yaml.Node) string {
	switch number, err := strconv.ParseFloat(node.Value, 64); {
	case node.ShortTag() == "!!null":
		return "null;"
	case node.ShortTag() == "!!bool":
		return strings.ToLower(node.Value) + ";"
	case err == nil && (node.ShortTag() == "!!int" || node.ShortTag() == "!!float"):
		return strconv.FormatFloat(number, 'g', -1, 64) + ";" // JavaScript writes 1.0 as 1
	}
	return strconv.Quote(node.Value)
}

func commentLines(node *yaml.Node) []string {
	lines := strings.FieldsFunc(node.HeadComment+"\n"+node.LineComment+"\n"+node.FootComment, func(r rune) bool { return r == '\n' })
	for _, child := range node.Content {
		lines = append(lines, commentLines(child)...)
	}
	return lines
}
