package tasks

import (
	"strings"
	"testing"
)

func FuzzAnyRecordGivesOnlyWholeCalls(f *testing.F) {
	f.Add(`{"ts":"2026-01-02T10:00:00Z","hookName":"tool_result","tool_result":{"name":"a__b","output":{"isError":true}}}`)
	f.Add(`{"messages":[{"ts":1,"content":[{"type":"tool_use","id":"1","name":"a__b"},{"type":"tool_result","tool_use_id":"1"}]}]}`)
	f.Fuzz(func(t *testing.T, record string) {
		found := collector{Query: Query{Limit: 2}}
		found.addLogged([]byte(record), false)
		found.readMessages(strings.NewReader(record), "")
		found.prune()
		for i, call := range found.calls {
			if i >= 2 || call.Time.IsZero() || !strings.Contains(call.Tool, "__") {
				t.Errorf("call %d is %+v", i, call)
			}
		}
	})
}
