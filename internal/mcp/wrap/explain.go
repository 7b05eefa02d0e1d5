package wrap

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"clinectl/config"
	"clinectl/internal/diag"
	"clinectl/platform"
)

// explanationKey is a field that only a diff shows. No file holds it.
const explanationKey = "(clinectl)"

// Explain returns a settings file as a diff shows it: each entry that starts clinectl is replaced by
// what it means. Any other text, and an entry whose description is damaged, stays as it is.
func Explain(env platform.Env, data []byte) []byte {
	if !bytes.Contains(data, []byte(Variable)) && !bytes.Contains(data, []byte(standInVariable)) {
		return data
	}
	doc, err := config.Parse(data)
	if err != nil {
		return data
	}
	var names []string
	for _, entry := range doc.Entries {
		names = append(names, entry.Name)
	}
	program, _ := Program(env) // without it, every entry names its program
	explained, err := config.EditEntries(data, names, func(name string, alone []byte) ([]byte, error) {
		entry, _ := doc.Lookup(name)
		if IsStandIn(entry) {
			return explainStandIn(alone, entry, program)
		}
		return explainWrapped(env, alone, entry, program)
	})
	if err != nil {
		return data
	}
	return explained
}

func explainWrapped(env platform.Env, data []byte, entry config.Entry, program string) ([]byte, error) {
	outer := entry.Server()
	spec, wrapped, damaged := Read(outer)
	if !wrapped || damaged != nil {
		return data, nil //nolint:nilerr // Doctor reports the damage, and the diff shows the text.
	}
	data, err := Unwrap(data, entry.Name)
	if err != nil {
		return nil, err
	}
	clauses := describeOptions(spec.Options)
	if outer.Command != program {
		clauses = append(clauses, "by the program "+outer.Command)
	}
	if spec.Home != "" && spec.Home != env.StateDir() {
		clauses = append(clauses, "with the records in "+spec.Home)
	}
	if saved := SavedVariables(outer); len(saved) > 0 {
		clauses = append(clauses, "with a saved value for "+strings.Join(saved, " and "))
	}
	note := config.Setting{Key: explanationKey, Raw: config.Raw(strings.Join(clauses, ", "))}
	return config.Set(data, []string{config.ServersKey, entry.Name}, note)
}

func describeOptions(options Options) []string {
	clauses := []string{"runs through the proxy"}
	if flags := options.Flags(); len(flags) > 0 {
		clauses[0] += " with " + diag.Shell(flags...)
	}
	if options.Team != nil {
		clauses = append(clauses, "with the team's options "+diag.Shell(options.Team.Flags()...))
	}
	if options.Locked != nil {
		// The digest makes the line differ when the tools have changed, but not their number.
		digest := sha256.Sum256(fmt.Append(nil, options.Locked))
		clauses = append(clauses, fmt.Sprintf("locked to %s (%x)", diag.Count(len(options.Locked), "tool"), digest[:3]))
	}
	if options.Login != "" {
		clauses = append(clauses, "with the stored login "+options.Login)
	}
	return clauses
}

func explainStandIn(data []byte, entry config.Entry, program string) ([]byte, error) {
	text := "leads an editor to a project's own server"
	if command := entry.Server().Command; command != program {
		text += ", by the program " + command
	}
	settings := []config.Setting{{Key: explanationKey, Raw: config.Raw(text)}}
	for _, key := range launchKeys {
		settings = append(settings, config.Setting{Key: key})
	}
	return config.Set(data, []string{config.ServersKey, entry.Name}, settings...)
}
