package config

import (
	"fmt"
	"math"
	"slices"

	"github.com/nlnwa/whatwg-url/url"
	"github.com/tidwall/gjson"

	"clinectl/internal/cline/host"
)

// maxFaults bounds those of one entry: a huge list of wrong items must not cost a message each.
const maxFaults = 100

// checker holds one entry against one shape of one host's schema.
type checker struct {
	host   host.Host
	lookup Lookup
	entry  Entry
	fields []Member
	faults []Fault
}

func (c *checker) fault(field string, at gjson.Result, format string, args ...any) {
	c.add(Fault{Field: field, At: at, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) add(fault Fault) {
	if len(c.faults) < maxFaults {
		fault.Server = c.entry.Name
		// Clip, because the checkers of the other shapes share the faults found so far.
		c.faults = append(slices.Clip(c.faults), fault)
	}
}

// common checks the fields that every shape has.
func (c *checker) common() {
	c.want(c.fields, "disabled", "a boolean")
	if c.host == host.CLI {
		c.want(c.fields, "metadata", "an object")
		c.oauth()
		return
	}
	c.textList(c.fields, "autoApprove")
	c.want(c.fields, "remoteConfigured", "a boolean")
	if c.host == host.Legacy {
		if timeout, ok := c.want(c.fields, "timeout", "a number"); ok && timeout.Num < host.MinTimeout {
			c.fault("timeout", timeout, `"timeout" is under %d second`, host.MinTimeout)
		}
	}
}

func (c *checker) oauth() {
	if client, ok := c.want(c.fields, "oauthClient", "an object"); ok {
		fields := Members(client)
		c.require(client, fields, "clientId")
		c.text(fields, "clientId", true)
		c.text(fields, "clientSecret", true)
	}
	state, _ := c.want(c.fields, "oauth", "an object")
	fields := Members(state)
	if fields == nil {
		return
	}
	for _, key := range []string{"tokens", "clientInformation", "discoveryState"} {
		c.want(fields, key, "an object")
	}
	c.text(fields, "codeVerifier", false)
	c.text(fields, "lastError", false)
	c.want(fields, "authorizationRequired", "a boolean")
	c.url(fields, "redirectUrl")
	const maxSafeInteger = 1<<53 - 1
	at, isNumber := c.want(fields, "lastAuthenticatedAt", "a number")
	isPositiveWhole := at.Num > 0 && at.Num == math.Trunc(at.Num) && at.Num <= maxSafeInteger
	if isNumber && !isPositiveWhole {
		c.fault("lastAuthenticatedAt", at, `"lastAuthenticatedAt" is not a positive whole number`)
	}
}

func (c *checker) nested(object gjson.Result) Server {
	if c.host == host.Legacy {
		c.fault("transport", object, `its fields are nested under "transport"`)
		return Server{}
	}
	launch := Members(object)
	c.require(object, launch, "type")
	transport := c.transport(launch, "type")
	if transport == Stdio || transport == "" && !lastValue(launch, "url").Exists() {
		c.stdioFields(object, launch, true)
	} else {
		c.remoteFields(object, launch)
	}
	return c.server(transport, launch)
}

func (c *checker) flatStdio() Server {
	if transport, key := c.flatTransport(); transport != "" && transport != Stdio {
		c.fault(key, lastValue(c.fields, key), `%q says %s, but the entry has a "command" and no usable "url"`, key, transport)
	}
	c.stdioFields(c.entry.Value, c.fields, c.host == host.CLI)
	if c.host != host.CLI {
		c.text(c.fields, "url", false)
		c.textMap(c.fields, "headers")
	}
	return c.server(Stdio, c.fields)
}

func (c *checker) flatRemote() Server {
	transport, key := c.flatTransport()
	switch transport {
	case "":
		transport = SSE
	case Stdio:
		c.fault(key, lastValue(c.fields, key), `%q says stdio, but the entry has a "url" and no usable "command"`, key)
	case SSE, StreamableHTTP:
	}
	c.remoteFields(c.entry.Value, c.fields)
	if c.host != host.CLI {
		c.text(c.fields, "command", false)
		c.textList(c.fields, "args")
		c.textMap(c.fields, "env")
	}
	return c.server(transport, c.fields)
}

// server reads the entry, if it fits the shape.
func (c *checker) server(transport Transport, launch []Member) Server {
	if c.faults != nil {
		return Server{}
	}
	return readServer(c.entry.Name, transport, c.fields, launch)
}

// flatTransport returns the transport that a flat entry declares, if any, and the key that declares it.
func (c *checker) flatTransport() (Transport, string) {
	transport := c.transport(c.fields, "type")
	if c.host != host.CLI {
		c.text(c.fields, "transportType", false)
		return transport, "type"
	}
	older := StreamableHTTP
	if lastValue(c.fields, "transportType").Str != "http" {
		older = c.transport(c.fields, "transportType")
	}
	if lastValue(c.fields, "type").Exists() {
		return transport, "type"
	}
	return older, "transportType"
}

func (c *checker) transport(fields []Member, key string) Transport {
	value, ok := c.want(fields, key, "a string")
	if !ok {
		return ""
	}
	transport := Transport(c.expand(value.Str))
	if transport != Stdio && transport != SSE && transport != StreamableHTTP {
		c.fault(key, value, "%q is %.40q, not one of stdio, sse and streamableHttp", key, value.Str)
		return ""
	}
	return transport
}

func (c *checker) stdioFields(object gjson.Result, fields []Member, needsCommand bool) {
	c.require(object, fields, "command")
	c.text(fields, "command", needsCommand)
	c.textList(fields, "args")
	c.text(fields, "cwd", c.host == host.CLI)
	c.textMap(fields, "env")
}

func (c *checker) remoteFields(object gjson.Result, fields []Member) {
	c.require(object, fields, "url")
	c.url(fields, "url")
	c.textMap(fields, "headers")
}

func (c *checker) require(object gjson.Result, fields []Member, key string) {
	if !lastValue(fields, key).Exists() {
		c.add(Fault{Field: key, At: object, Message: fmt.Sprintf("%q is missing", key), Missing: true})
	}
}

// want returns an optional field, and whether it is there with the type that describe calls wanted.
func (c *checker) want(fields []Member, key, wanted string) (gjson.Result, bool) {
	value := lastValue(fields, key)
	if value.Exists() && describe(value) != wanted {
		c.fault(key, value, "%q is %s, not %s", key, describe(value), wanted)
		return value, false
	}
	return value, value.Exists()
}

func (c *checker) text(fields []Member, key string, nonEmpty bool) {
	if value, ok := c.want(fields, key, "a string"); ok && nonEmpty && c.expand(value.Str) == "" {
		c.fault(key, value, "%q is empty", key)
	}
}

func (c *checker) textList(fields []Member, key string) {
	list, _ := c.want(fields, key, "a list")
	if !list.IsArray() {
		return
	}
	list.ForEach(func(index, item gjson.Result) bool {
		i := index.Int()
		if item.Type != gjson.String {
			c.fault(fmt.Sprintf("%s.%d", key, i), item, "item %d of %q is %s, not a string", i+1, key, describe(item))
		}
		return len(c.faults) < maxFaults
	})
}

func (c *checker) textMap(fields []Member, key string) {
	object, _ := c.want(fields, key, "an object")
	for _, member := range Distinct(Members(object)) {
		if member.Value.Type != gjson.String {
			c.fault(key+"."+member.Key.Str, member.Value, "%q in %q is %s, not a string", member.Key.Str, key, describe(member.Value))
		}
	}
}

func (c *checker) url(fields []Member, key string) {
	if value, ok := c.want(fields, key, "a string"); ok && !IsURL(c.expand(value.Str)) {
		c.fault(key, value, "%q is not an absolute URL", key)
	}
}

func (c *checker) expand(text string) string {
	if c.lookup == nil || !host.ExpandsEnv.Has(c.host) {
		return text
	}
	return host.ExpandEnv(text, c.lookup)
}

// IsURL reports whether JavaScript, and so Cline, takes text for an absolute URL.
func IsURL(text string) bool {
	_, err := url.Parse(text)
	return err == nil
}

// Distinct returns members without those that a later one of the same key overrides.
func Distinct(members []Member) []Member {
	if len(members) < 2 {
		return members
	}
	last := make(map[string]int, len(members))
	for _, member := range members {
		last[member.Key.Str] = member.Key.Index
	}
	return slices.DeleteFunc(slices.Clone(members), func(member Member) bool { return last[member.Key.Str] != member.Key.Index })
}
