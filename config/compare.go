package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
)

// SameMeaning reports whether Cline treats both servers alike.
func (s Server) SameMeaning(other Server) bool { return len(s.DifferingFields(other)) == 0 }

// DifferingFields names the fields in which two servers differ. A missing timeout is the default, and approvals have no order.
func (s Server) DifferingFields(other Server) []string {
	fields := func(server Server) []Setting {
		server.Timeout = cmp.Or(server.Timeout, host.DefaultTimeout)
		server.AutoApprove = slices.Sorted(slices.Values(server.AutoApprove))
		return slices.Concat(launchFields(server), optionFields(server))
	}
	var names []string
	for _, field := range changedFields(fields(s), fields(other)) {
		names = append(names, field.Key)
	}
	return names
}

// SameJSON reports whether two values are equal, whatever their layout and key order. Two missing values are.
func SameJSON(a, b gjson.Result) bool {
	switch {
	case a.Raw == b.Raw:
		return true
	case a.Type != b.Type || a.IsObject() != b.IsObject() || a.Exists() != b.Exists():
		return false
	case a.IsObject():
		return maps.EqualFunc(valuesByKey(a), valuesByKey(b), SameJSON)
	case a.IsArray():
		return slices.EqualFunc(a.Array(), b.Array(), SameJSON)
	}
	return a.Str == b.Str && a.Num == b.Num
}

func valuesByKey(object gjson.Result) map[string]gjson.Result {
	values := map[string]gjson.Result{}
	for _, member := range Members(object) {
		values[member.Key.Str] = member.Value
	}
	return values
}
