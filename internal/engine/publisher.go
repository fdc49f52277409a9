package engine

import (
	"slices"
	"strconv"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// UpdateKey is where a response's Extensions hold its [*Update]. A transport
// takes that out, and writes it in the wire format that the client asked for.
const UpdateKey = "breakwater.update"

// Update is what one response says of deferred fragments.
type Update struct {
	// Pending lists the fragments that the client may now expect.
	Pending []Fragment
	Patches []Patch
	// Completed lists the fragments of which nothing more will come.
	Completed []Completion
}

// Fragment is a deferred fragment on one object.
type Fragment struct {
	ID, Label string
	Path      ast.Path
}

// Patch is fields to merge into the object at Path, which begins with the path
// of the Fragment.
type Patch struct {
	Fragment Fragment
	Path     ast.Path
	Data     []byte
	Errors   gqlerror.List
}

// Completion has Errors if a null took all of the fragment with it.
type Completion struct {
	Fragment Fragment
	Errors   gqlerror.List
}

// progress is how far a fragment has got.
type progress struct {
	// id is empty until the client has been told of the fragment.
	id       string
	tasks    []*task
	children []*fragment
	// released says that all the fragments around it have been delivered.
	released, finished, failed bool
}

// publisher runs deferred tasks, and delivers each fragment when it is whole.
type publisher struct {
	x       *execution
	ids     int
	open    int // fragments that are pending
	running int
	batches chan []*task
	update  *Update
	stale   []staleField

	// Tasks write in turn, since they share room: what is left of the response's size.
	writing sync.Mutex
	room    int
}

// newPublisher adds the first update to response.
func newPublisher(x *execution, first *writer, response *graphql.Response) *publisher {
	p := &publisher{x: x, room: first.room - len(first.out), batches: make(chan []*task), update: &Update{}}
	p.update.Pending = make([]Fragment, 0, len(first.found.fragments))
	p.adopt(first.found)
	p.start(first.found.tasks)
	p.attach(response)
	return p
}

// next returns nil once no task is running, and so none can touch the session.
func (p *publisher) next() *graphql.Response {
	for p.running > 0 {
		if p.open == 0 { // what is left was for fragments that have failed
			p.x.stop(nil)
		}
		batch := <-p.batches
		p.running--
		p.finish(batch)
		if len(p.update.Completed) > 0 {
			response := &graphql.Response{}
			p.attach(response)
			return response
		}
	}
	return nil
}

func (p *publisher) attach(response *graphql.Response) {
	if response.Extensions == nil {
		response.Extensions = map[string]any{}
	}
	if p.stale != nil {
		response.Extensions["stale"] = p.stale
	}
	response.Extensions[UpdateKey], response.HasNext = p.update, new(p.open > 0)
	p.update, p.stale = &Update{}, nil
}

func (p *publisher) start(tasks []*task) {
	bySelection := map[*selection][]*task{}
	for _, t := range tasks {
		bySelection[t.selection] = append(bySelection[t.selection], t)
	}
	for _, batch := range bySelection {
		p.running++
		go func() {
			p.runTasks(batch)
			p.batches <- batch
		}()
	}
}

// adopt links what a writer found to the fragments that are known.
func (p *publisher) adopt(found discoveries) {
	for _, t := range found.tasks {
		for _, f := range t.fragments {
			f.tasks = append(f.tasks, t)
		}
	}
	for _, f := range found.fragments {
		if f.parent != nil && !f.parent.finished {
			f.parent.children = append(f.parent.children, f)
		}
	}
	for _, f := range found.fragments {
		if f.parent == nil || f.parent.finished && !f.parent.failed {
			p.release(f)
		}
	}
}

func (p *publisher) finish(tasks []*task) {
	p.update.Patches, p.update.Completed = slices.Grow(p.update.Patches, len(tasks)), slices.Grow(p.update.Completed, len(tasks))
	var next []*task
	for _, t := range tasks {
		if t.data == nil && t.errors == nil { // it was abandoned before its turn
			t.errors = (&writer{x: p.x}).errors(p.x.ctx)
		}
		t.done, next = true, append(next, t.found.tasks...)
		p.adopt(t.found)
		for _, f := range t.fragments {
			p.deliver(f)
		}
	}
	p.start(next)
}

// release tells the client of a fragment, unless it has nothing of its own.
func (p *publisher) release(f *fragment) {
	if f.released {
		return
	}
	if f.released = true; len(f.tasks) > 0 {
		f.id = strconv.Itoa(p.ids)
		p.ids, p.open = p.ids+1, p.open+1
		p.update.Pending = append(p.update.Pending, f.public())
	}
	p.deliver(f)
}

func (f *fragment) public() Fragment { return Fragment{f.id, f.usage.label, f.path} }

// deliver sends a fragment if it is ready.
func (p *publisher) deliver(f *fragment) {
	failure := slices.IndexFunc(f.tasks, func(t *task) bool { return t.done && t.data == nil })
	if !f.released || f.finished || failure < 0 && slices.ContainsFunc(f.tasks, func(t *task) bool { return !t.done }) {
		return
	}
	f.finished, f.failed = true, failure >= 0
	if f.failed {
		p.complete(f, f.tasks[failure].errors)
		return
	}
	for _, t := range f.tasks {
		if !t.sent {
			t.sent, p.stale = true, append(p.stale, t.stale...)
			p.update.Patches = append(p.update.Patches, Patch{f.public(), t.path, t.data, t.errors})
		}
	}
	if f.id != "" {
		p.complete(f, nil)
	}
	for _, child := range f.children {
		p.release(child)
	}
}

func (p *publisher) complete(f *fragment, errors gqlerror.List) {
	p.open--
	p.update.Completed = append(p.update.Completed, Completion{f.public(), errors})
}
