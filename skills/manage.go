package skills

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"

	"clinectl/internal/cline/host"
	"clinectl/internal/diag"
	"clinectl/internal/store"
)

// Edit plans a change to the skill's file. It refuses one after which a host would drop the skill.
func (i *Installed) Edit(edit func(data []byte) ([]byte, error)) store.Change {
	return i.editAs(i.Folder, edit)
}

// editAs is Edit for a skill whose folder will have this name.
func (i *Installed) editAs(folder string, edit func(data []byte) ([]byte, error)) store.Change {
	return store.EditFile(i.Path, func(old []byte) ([]byte, error) {
		if old == nil {
			return nil, store.ReadError(i.Path, fs.ErrNotExist)
		}
		edited, err := edit(old)
		if errors.Is(err, ErrUneditable) {
			return nil, diag.Refuse("cannot change %s: %w; nothing was changed", i.Path, err).
				WithHint("repair it first: clinectl lint --fix %s", diag.Shell(i.Path))
		} else if err != nil {
			return nil, err
		}
		if lost := Parse(i.Folder, old).Loads.Without(Parse(folder, edited).Loads); len(lost) > 0 {
			return nil, diag.Refuse("after this change %s would drop %s; nothing was changed", lost, i.Path).
				WithHint("to edit it by hand: clinectl skill edit %s", diag.Shell(i.Path))
		}
		return append([]byte{}, edited...), nil // nil would delete the file
	})
}

// ReplaceExactly plans a write that holds only while the file is as the person saw it.
func ReplaceExactly(path string, before, after []byte) store.Change {
	return store.EditFile(path, func(old []byte) ([]byte, error) {
		if !bytes.Equal(old, before) {
			return nil, diag.Refuse("%s has changed meanwhile; nothing was changed", path).WithHint("run the command again")
		}
		return after, nil
	})
}

// WithField is SetField, but leaves a field that has this text already as it is written.
func WithField(data []byte, key, text string) ([]byte, error) {
	if Parse("", data).stringOn(host.CLI, key) == text {
		return data, nil
	}
	return SetField(data, key, text)
}

// Disable adds "disabled: true", the line that Cline's own switch adds.
func Disable(data []byte) ([]byte, error) {
	if Parse("", data).Disabled {
		return data, nil
	}
	edited, err := SetFlag(data, "disabled", true)
	if err == nil && !Parse("", edited).Disabled {
		return nil, ErrUneditable // the SDK hosts do not see this frontmatter
	}
	return edited, err
}

// Enable takes out the line that disables a skill. A line with a comment stays, with the other value.
func Enable(data []byte) ([]byte, error) {
	for _, key := range []string{"disabled", "enabled"} {
		s := Parse("", data)
		enabling := key == "enabled"
		field, ok := s.switchField()
		if !ok || field.Key != key || !s.Disabled && field.kindOn(host.CLI) == kindBoolean {
			continue
		}
		var err error
		if strings.Contains(s.text[field.ValueEnd:lineEnd(s.text, field.ValueEnd)], "#") {
			data, err = SetFlag(data, key, enabling)
		} else {
			data, err = DeleteField(data, key)
			data = withoutEmptyFrontmatter(data)
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// withoutEmptyFrontmatter takes back the fences that Disable gave a skill that had none.
func withoutEmptyFrontmatter(data []byte) []byte {
	s := Parse("", data)
	end := newline(s.text)
	if empty := fence + end + end + fence + end; s.text[bomLength(s.text):s.BodyStart] == empty && !findBlock(s.text[s.BodyStart:]).found {
		return bytes.Replace(data, []byte(empty), nil, 1)
	}
	return data
}

// Remove plans to delete the skill. Of a linked skill only the link goes.
func (i *Installed) Remove() store.Change {
	return store.EditTree(i.Root(), func(store.Tree) (store.Tree, error) { return nil, nil })
}
