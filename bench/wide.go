package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql/introspection"
	"golang.org/x/sync/errgroup"
)

// wideWorkloads starts with three plain ones, as the measure of the rest.
func wideWorkloads() []workload {
	posts, lists := shortList(), shapes()
	small, join := smallWorkload(), joinWorkload("posts", posts)
	first := posts[0]
	draft := object{"id": 1, "userId": 1, "title": "Draft " + serialMarker, "body": first.Body}
	return append([]workload{
		small, listWorkload("posts", posts), join,
		{
			name:      "variables",
			query:     "query Post($id:Int!,$full:Boolean!){post(id:$id){title body @include(if:$full)}}",
			variables: `{"id":` + serialMarker + `01,"full":false}`, // Ids wrap around at 100.
			want:      small.want,
		},
		{
			name: "never-seen", query: "{post(id:1){t" + serialMarker + ":title}}",
			want: object{"post": object{"t" + serialMarker: first.Title}},
		},
		{
			name: "deep", query: "{allLinks{" + nested(chainDepth, "id name next{", "id", "}") + "}}",
			want: object{"allLinks": lists["Link"]},
		},
		{
			name: "wide-few", query: "{allRecords{count1 text15 text29}}",
			want: object{"allRecords": mapEach(lists["Record"], func(r object) object {
				return object{"count1": r["count1"], "text15": r["text15"], "text29": r["text29"]}
			})},
		},
		{
			name: "wide-all", query: "{allRecords{" + numbered(recordFields/2, "count%[1]d text%[1]d") + "}}",
			want: object{"allRecords": lists["Record"]},
		},
		{name: "text", query: "{allNotes{escaped foreign}}", want: object{"allNotes": lists["Note"]}},
		{
			name: "unions", query: "{allHits{kind:__typename ...on Article{title} ...on Photo{url width} ...on Topic{label}}}",
			want: object{"allHits": lists["Hit"]},
		},
		{
			name: "fan-out", query: "{posts{latest{title}}}", calls: 1 + len(posts), connections: 4,
			want: object{"posts": mapEach(posts, func(p post) object { return object{"latest": object{"title": p.Title}} })},
		},
		{
			name: "mutation", query: "mutation Save($post:PostInput!){savePost(post:$post){id userId title body}}",
			variables: string(toJSON(object{"post": draft})), want: object{"savePost": draft},
		},
		small.as("big-schema", func(w *workload) { w.moreTypes = 2000 }),
		small.as("latency", func(w *workload) { w.latency = 5 * time.Millisecond }),
		join.as("latency-join", func(w *workload) { w.latency = 5 * time.Millisecond }),
		small.as("tracing", func(w *workload) { w.traced = true }),
		small.as("tls", func(w *workload) { w.secure = true }),
		realisticWorkload(first),
		realisticWorkload(first).as("realistic-never-seen", func(w *workload) {
			w.query = strings.Replace(w.query, "PostPage", "PostPage"+serialMarker, 1)
		}),
	}, federationWorkloads()...)
}

// authorization is as long as a common signed token.
func authorization() string { return "Bearer " + strings.Repeat("0123456789abcdef", 40) }

// realisticWorkload is what a browser application sends.
func realisticWorkload(p post) workload {
	author := func(id int) object {
		u := userByID(id)
		return object{"__typename": "User", "id": u.ID, "name": u.Name, "username": u.Username, "website": u.Website}
	}
	viewer := author(1)
	maps.Copy(viewer, object{"email": userByID(1).Email, "phone": userByID(1).Phone})
	summary := func(p post) object {
		return object{"__typename": "Post", "id": p.ID, "title": p.Title, "author": author(p.UserID)}
	}
	shown := summary(p)
	shown["body"] = p.Body
	return workload{
		name: "realistic", query: embedded("blog/post_page.graphql"), calls: 4,
		variables: `{"id":1,"nextId":2,"withContact":true}`,
		header: http.Header{
			"Authorization":   {authorization()},
			"Accept":          {"application/graphql-response+json, application/json;q=0.9"},
			"Accept-Language": {"en-GB,en;q=0.9"},
			"User-Agent":      {"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"},
			"X-Request-Id":    {"5f0c2a9e-7b1d-4c3e-9a68-2d4f8e1b7c05"},
		},
		want: object{"viewer": viewer, "post": shown, "next": summary(shortList()[1])},
	}
}

func (b *bench) wide(ctx context.Context) error {
	chosen, err := b.choose(wideWorkloads())
	if err != nil {
		return err
	}
	if b.profile != "" && len(chosen) != 1 {
		return errors.New("--profile needs one name in --only, and --protocol")
	}
	if err := moveToLoadCore(ctx); err != nil {
		return err
	}
	fmt.Print("Figures are for one request. " + interferenceNote)
	printHeading("workload", "protocol", "CPU µs", "bytes out", "calls", "peak MiB", "others on its core", "notes")
	for _, p := range chosen {
		var notes string
		c, err := try(ctx, p, b.startOurs, func(ctx context.Context, t *trial) (c cost, err error) {
			if c, err = b.measureOurs(ctx, t); err != nil {
				return c, err
			}
			if b.profile != "" {
				return c, b.writeProfile(ctx, t)
			}
			notes, err = t.notes(ctx, c)
			return c, err
		})
		if err != nil {
			return err
		}
		printRow(p.name, p.protocol, c.cpuMicroseconds, c.bytes, c.calls, c.peakMiB, c.interference, notes)
	}
	return nil
}

// notes has the figures that matter to only some workloads.
func (t *trial) notes(ctx context.Context, c cost) (string, error) {
	switch w := t.workload; {
	case w.traced:
		return fmt.Sprintf("%.1f spans exported", c.spans), nil
	case w.latency > 0:
		return fmt.Sprintf("median %v", c.median), nil
	case w.moreTypes > 0:
		start := time.Now()
		answer, err := t.post(ctx, requestBody(introspection.Query))
		took := time.Since(start)
		if err != nil {
			return "", err
		}
		var got struct {
			Data struct {
				Schema struct{ Types []struct{} } `json:"__schema"`
			}
		}
		if json.Unmarshal(answer, &got) != nil || !isWhole(answer) || len(got.Data.Schema.Types) < w.moreTypes {
			return "", fmt.Errorf("wrong introspection: %.400s", answer)
		}
		return fmt.Sprintf("start-up %d ms; introspection %d ms for %d KiB", t.startUp.Milliseconds(), took.Milliseconds(), len(answer)/1024), nil
	default:
		return "", nil
	}
}

// writeProfile takes a run of its own, since profiling has a cost.
func (b *bench) writeProfile(ctx context.Context, t *trial) error {
	return b.profileDuring(t.gateway, func() error {
		_, err := t.wrk(ctx, b.seconds)
		return err
	})
}

func (b *bench) profileDuring(g *gateway, run func() error) error {
	var load errgroup.Group
	load.Go(run)
	profile, err := g.readAdmin(fmt.Sprint("/debug/pprof/profile?seconds=", b.seconds))
	if err := errors.Join(err, load.Wait()); err != nil {
		return err
	}
	return os.WriteFile(b.profile, profile, 0o600)
}
