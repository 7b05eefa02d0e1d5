package testutil

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// lastWords is what the model says to end a task.
const lastWords = "The script has ended."

var labelPattern = regexp.MustCompile(`\(scripted task (\d+)\)`)

// modelServer serves OpenAI's chat completions. It hands each request to the Model of its task,
// which it knows by a label in the prompt.
type modelServer struct {
	mu     sync.Mutex
	models []*Model
}

// turn is a request of Cline's, and the way to answer it with server-sent events.
type turn struct {
	request Request
	answer  chan<- string
}

func (s *modelServer) newModel(clineEnded <-chan struct{}) *Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	model := &Model{
		server:     s,
		number:     len(s.models),
		turns:      make(chan turn),
		finished:   make(chan struct{}),
		clineEnded: clineEnded,
		started:    time.Now(),
	}
	model.transcript.label = fmt.Sprintf("(scripted task %d)", model.number)
	s.models = append(s.models, model)
	return model
}

// modelOf goes by the last label, because a resumed task holds the earlier prompt too.
func (s *modelServer) modelOf(body []byte) *Model {
	prompts := strings.Join(messageTexts(body, "user"), "\n")
	labels := labelPattern.FindAllStringSubmatch(prompts, -1)
	if len(labels) == 0 {
		return nil
	}
	number, err := strconv.Atoi(labels[len(labels)-1][1])
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil || number >= len(s.models) {
		return nil
	}
	return s.models[number]
}

func (s *modelServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	model := s.modelOf(body)
	if err != nil || model == nil || r.URL.Path != "/v1/chat/completions" {
		http.NotFound(w, r)
		return
	}
	answer := make(chan string, 1)
	select {
	case model.turns <- turn{request: parseRequest(body), answer: answer}:
	case <-model.finished:
		answer <- textAnswer(lastWords)
	case <-model.clineEnded:
	}
	select {
	case events := <-answer:
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, events)
	case <-model.clineEnded:
	}
}

func textAnswer(text string) string {
	return events(fmt.Sprintf(`{"role":"assistant","content":%s}`, quote(text)), "stop")
}

func callAnswer(id, tool, input string) string {
	function := fmt.Sprintf(`{"name":%s,"arguments":%s}`, quote(tool), quote(input))
	call := fmt.Sprintf(`{"index":0,"id":%q,"type":"function","function":%s}`, id, function)
	return events(`{"role":"assistant","tool_calls":[`+call+`]}`, "tool_calls")
}

// events returns one message as a stream of chunks.
func events(delta, finishReason string) string {
	const chunk = `data: {"id":"scripted","object":"chat.completion.chunk","created":0,` +
		`"model":"scripted","choices":[{"index":0,%s}]}` + "\n\n"
	message := fmt.Sprintf(chunk, `"delta":`+delta)
	end := fmt.Sprintf(chunk, `"delta":{},"finish_reason":"`+finishReason+`"`)
	return message + end + "data: [DONE]\n\n"
}

func quote(text string) []byte { return gjson.AppendJSONString(nil, text) }
