package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
	"clinectl/platform"
	"clinectl/skills"
)

//go:embed skills
var skillTemplates embed.FS

const (
	// TeamTemplates is the folder, from the project root, that holds a team's own skill templates.
	TeamTemplates = ".cline/skill-templates"
	// DefaultSkillTemplate is used when none is named.
	DefaultSkillTemplate = "basic"

	// templateSuffix is dropped from file names. It keeps linters from taking a template for a skill.
	templateSuffix   = ".tmpl"
	descriptionBlank = "{{description}}"
)

// SkillTemplate is the files from which a new skill starts.
type SkillTemplate struct {
	Name    string
	Summary string
	folder  string // empty for a built-in one
}

// SkillTemplates returns the team's templates in the project, then the built-in ones that they do not replace.
func SkillTemplates(env platform.Env) []SkillTemplate {
	templates := []SkillTemplate{
		{Name: DefaultSkillTemplate, Summary: "instructions and an example"},
		{Name: "workflow", Summary: "a procedure in steps, with checks and a way back"},
		{Name: "review", Summary: "a checklist and a report format"},
		{Name: "toolkit", Summary: "short instructions, with docs/ and scripts/"},
	}
	root, ok := env.ProjectRoot()
	if !ok {
		return templates
	}
	entries, _ := os.ReadDir(filepath.Join(root, TeamTemplates)) // most projects have none
	for _, entry := range slices.Backward(entries) {
		if entry.IsDir() {
			templates = slices.DeleteFunc(templates, func(t SkillTemplate) bool { return t.Name == entry.Name() })
			templates = slices.Insert(templates, 0,
				SkillTemplate{entry.Name(), "from " + TeamTemplates, filepath.Join(root, TeamTemplates, entry.Name())})
		}
	}
	return templates
}

// FindSkillTemplate returns the template with this name, or else the one in the folder at this path.
func FindSkillTemplate(env platform.Env, name string) (SkillTemplate, error) {
	var names []string
	for _, template := range SkillTemplates(env) {
		names = append(names, template.Name)
		if template.Name == name {
			return template, nil
		}
	}
	if info, err := os.Stat(env.Abs(name)); err == nil && info.IsDir() {
		return SkillTemplate{Name: name, folder: env.Abs(name)}, nil
	}
	return SkillTemplate{}, diag.Usage("%q is neither a template nor a folder", name).
		WithHint("the templates are: %s", strings.Join(names, ", "))
}

// Skill is a new skill.
type Skill struct {
	Folder      string // absolute; its last part is the name, which passes skills.CheckName
	Scope       platform.Scope
	Description string        // any text
	Template    SkillTemplate // the zero value is the default one
}

// Change plans to create the skill. It refuses a folder that exists.
func (s Skill) Change() store.Change {
	return store.EditTree(s.Folder, func(old store.Tree) (store.Tree, error) {
		if old != nil {
			return nil, diag.Refuse("%s already exists; nothing was changed", s.Folder).
				WithHint("choose another name, or open that skill with: clinectl skill edit %s", filepath.Base(s.Folder))
		}
		return s.Tree()
	})
}

// Tree returns the skill's files.
func (s Skill) Tree() (store.Tree, error) {
	files, err := s.Template.files()
	if err != nil {
		return nil, err
	}
	tree := store.Tree{}
	for name, node := range files {
		name = strings.TrimSuffix(name, templateSuffix)
		if name == host.SkillFileName {
			node.Data, err = s.fillSkillFile(node.Data)
		} else if !skills.IsBinary(node.Data) {
			node.Data = s.fill(node.Data)
		}
		if err != nil {
			return nil, diag.Refuse("cannot use %s of the template %s: %w", name, s.Template.Name, err).
				WithHint("start it with the lines: ---, name: {{name}}, description: {{description}}, ---")
		}
		tree[name] = node
	}
	if _, ok := tree[host.SkillFileName]; !ok {
		return nil, diag.Refuse("the template %s has no %s", s.Template.Name, host.SkillFileName).
			WithHint("give the folder that holds that file")
	}
	return tree, nil
}

// fill replaces the four blanks in one pass. It is no template language, so other braces, in the
// template or in the description, stay as they are.
func (s Skill) fill(data []byte) []byte {
	name := filepath.Base(s.Folder)
	title := strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "-", " ")
	blanks := strings.NewReplacer("{{name}}", name, "{{title}}", title, "{{dir}}", skills.Address(s.Folder, s.Scope),
		descriptionBlank, s.Description)
	return []byte(blanks.Replace(string(data)))
}

// fillSkillFile sets the name and description as fields, since pasted into YAML they could change its meaning.
func (s Skill) fillSkillFile(data []byte) ([]byte, error) {
	const standIn = "DESCRIPTION-TO-COME"
	data = bytes.TrimLeft(data, "\ufeff\r\n")
	bodyStart := skills.Parse("", data).BodyStart
	head, err := skills.SetField(s.fill(bytes.ReplaceAll(data[:bodyStart], []byte(descriptionBlank), []byte(standIn))),
		"name", filepath.Base(s.Folder))
	if err == nil {
		head, err = skills.SetField(head, "description", s.Description)
	}
	if err == nil && bytes.Count(head, []byte(standIn)) > strings.Count(s.Description, standIn) {
		err = errors.New("in the frontmatter, only the description field can hold " + descriptionBlank)
	}
	return append(head, s.fill(data[bodyStart:])...), err
}

func (t SkillTemplate) files() (store.Tree, error) {
	source := os.DirFS(t.folder)
	if t.folder == "" {
		source, _ = fs.Sub(skillTemplates, path.Join("skills", cmp.Or(t.Name, DefaultSkillTemplate))) // the path is valid
	}
	tree := store.Tree{}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == ".git":
		case !entry.Type().IsRegular(): // a link could copy any of the person's files into the project
			err = platform.ErrNotRegular
		default:
			tree[name], err = readTemplateFile(source, name)
		}
		if err != nil {
			return store.ReadError(filepath.Join(t.folder, name), err)
		}
		return nil
	})
	return tree, err
}

func readTemplateFile(source fs.FS, name string) (store.Node, error) {
	file, err := source.Open(name)
	if err != nil {
		return store.Node{}, err
	}
	defer file.Close()
	node := store.Node{Mode: 0o644}
	node.Data, err = platform.ReadAll(name, file)
	// Embedded files have no permissions of their own.
	info, errStat := file.Stat()
	isExecutable := errStat == nil && info.Mode()&0o100 != 0
	if isExecutable || bytes.HasPrefix(node.Data, []byte("#!")) {
		node.Mode = 0o755
	}
	return node, err
}
