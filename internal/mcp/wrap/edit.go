package wrap

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"clinectl/config"
	"clinectl/internal/cline/host"
	"clinectl/platform"
)

// The fields that say how to start or dial a server. All others stay on the outer entry, where Cline reads them.
var launchKeys = []string{"transport", "transportType", "type", "command", "args", "cwd", "env", "url", "headers"}

// The fields whose absence from the outer entry is a choice. Legacy drops those that it does not know.
var switchKeys = []string{"timeout", "disabled", "autoApprove"}

// Wrap makes the named entry of a settings file run through the proxy. An entry that does so
// already keeps its options and gets this clinectl's path. Change, which may be nil, edits the options.
// A name that is not there changes nothing.
func Wrap(env platform.Env, data []byte, name string, change func(*Options)) ([]byte, error) {
	entry, found, err := find(data, name)
	if !found {
		return data, err
	}
	spec, wrapped, err := readAsOwn(entry.Server())
	if err != nil {
		return nil, err
	}
	if change != nil {
		change(&spec.Options)
	}
	if wrapped {
		return rewrap(env, data, spec)
	}
	if login := entry.Login(); login.HasTokens() { // they must not be copied into the description
		if data, err = config.SetLogin(data, name, config.Login{Client: login.Client}); err == nil {
			data, err = Wrap(env, data, name, change)
		}
		if err != nil {
			return nil, err
		}
		return config.SetLogin(data, name, login)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(entry.Value.Raw)); err != nil {
		return nil, err
	}
	spec.entry = compact.String()
	edited, err := replaceLaunch(env, data, entry, spec)
	if err != nil {
		return nil, err
	}
	if restored, err := Unwrap(edited, name); err == nil && bytes.Equal(restored, data) {
		return edited, nil
	}
	spec.entry = entry.Value.Raw
	spec.verbatim = true
	return replaceLaunch(env, data, entry, spec)
}

// readAsOwn is Read for an entry that is about to be pointed at this clinectl, so it does not matter which program it names now.
func readAsOwn(outer config.Server) (Spec, bool, error) {
	if isDescribed(outer) {
		outer.Command = "clinectl"
	}
	return Read(outer)
}

// Rebind points a wrapped entry from another machine at this clinectl and its secrets. Any other entry comes back as it is.
func Rebind(env platform.Env, outer config.Server) (config.Server, error) {
	spec, wrapped, err := readAsOwn(outer)
	if err != nil || !wrapped {
		return outer, err
	}
	spec.Server.Owner = "" // whoever wrote the entry has no say in whose secrets it gets
	return Outer(env, spec)
}

// Update is config.Update for the server that an entry means. A wrapped entry keeps its options,
// and a plain one is wrapped when it comes to need the proxy. A login stays with its origin.
func Update(env platform.Env, data []byte, name string, change func(*config.Server) error) ([]byte, error) {
	entry, found, err := find(data, name)
	if !found {
		return data, err
	}
	spec, wrapped, err := Read(entry.Server())
	if err != nil {
		return nil, err
	}
	before := spec.Server.Clone()
	if err := change(&spec.Server); err != nil {
		return nil, err
	}
	if !before.SharesLogin(spec.Server) {
		spec.Options.Login = ""
		if data, err = config.SetLogin(data, name, config.Login{}); err != nil {
			return nil, err
		}
	}
	// Cline reads the switches from the outer entry, so changing them leaves the description alone.
	sameLaunch := before.SameLaunch(spec.Server) && before.Owner == spec.Server.Owner
	// An index keeps approved tools whole, so its description holds the approvals.
	changesIndex := spec.Options.Effective().Tools == Index && !slices.Equal(before.AutoApprove, spec.Server.AutoApprove)
	if wrapped && (!sameLaunch || changesIndex) {
		return rewrap(env, data, spec)
	}
	data, err = config.Update(data, name, func(server *config.Server) error {
		if !wrapped {
			*server = spec.Server
		}
		server.Timeout = spec.Server.Timeout
		server.Disabled = spec.Server.Disabled
		server.AutoApprove = spec.Server.AutoApprove
		return nil
	})
	if err != nil || sameLaunch || !Needed(env, spec.Server) {
		return data, err
	}
	return Wrap(env, data, name, nil)
}

// Unwrap restores the entry that was wrapped, with what has been changed since.
// A name that is not there, or not wrapped, changes nothing.
func Unwrap(data []byte, name string) ([]byte, error) {
	outer, found, err := find(data, name)
	if !found {
		return data, err
	}
	spec, wrapped, err := Read(outer.Server())
	if err != nil || !wrapped {
		return data, err
	}
	raw, err := spec.currentEntry()
	if err != nil {
		return nil, err
	}
	if spec.verbatim {
		data = slices.Concat(data[:outer.Value.Index], []byte(raw), data[outer.Value.Index+len(outer.Value.Raw):])
	} else if data, err = config.Set(data, []string{config.ServersKey}, config.Setting{Key: name, Raw: raw}); err != nil {
		return nil, err
	}
	return config.Set(data, []string{config.ServersKey, name}, laterEdits(gjson.Parse(raw), outer.Value)...)
}

// laterEdits returns how the outer entry's own fields have come to differ from the stored ones.
func laterEdits(stored, outer gjson.Result) []config.Setting {
	var edits []config.Setting
	for _, member := range config.Distinct(config.Members(outer)) {
		key := member.Key.Str
		was := config.Field(stored, member.Key.Str)
		addedByWrap := key == "timeout" && !was.Exists() && member.Value.Num == host.DefaultTimeout
		if !slices.Contains(launchKeys, key) && !addedByWrap && !config.SameJSON(was, member.Value) {
			edits = append(edits, config.Setting{Key: key, Raw: member.Value.Raw})
		}
	}
	for _, key := range switchKeys {
		if !config.Field(outer, key).Exists() {
			edits = append(edits, config.Setting{Key: key})
		}
	}
	return edits
}

func find(data []byte, name string) (entry config.Entry, found bool, err error) {
	doc, err := config.Parse(data)
	if err != nil {
		return config.Entry{}, false, err
	}
	entry, found = doc.Lookup(name)
	return entry, found, nil
}

func rewrap(env platform.Env, data []byte, spec Spec) ([]byte, error) {
	return config.Update(data, spec.Server.Name, func(outer *config.Server) (err error) {
		*outer, err = Outer(env, spec)
		return err
	})
}

// replaceLaunch writes the proxy's launch fields in place of the entry's, and keeps its other fields.
func replaceLaunch(env platform.Env, data []byte, entry config.Entry, spec Spec) ([]byte, error) {
	outer, err := Outer(env, spec)
	if err != nil {
		return nil, err
	}
	raw := config.Encode(outer)
	for _, member := range config.Distinct(config.Members(entry.Value)) {
		if slices.Contains(launchKeys, member.Key.Str) {
			continue
		}
		if raw, err = sjson.SetRaw(raw, ":"+gjson.Escape(member.Key.Str), member.Value.Raw); err != nil {
			return nil, err
		}
	}
	return config.Set(data, []string{config.ServersKey}, config.Setting{Key: entry.Name, Raw: raw})
}
