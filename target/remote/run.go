package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target/wire"
)

// RunsCollection has a document for each run: the root under which that run writes.
const RunsCollection = "firedrill_runs"

// The fields of a root. Clean deletes nothing under one that lacks the mark.
const (
	markField, mark          = "created_by", "firedrill run"
	scenarioField, planField = "scenario", "plan"
)

// Stage is how far a shard has come. The root has a map of that name, with a key for each shard that is there.
type Stage string

// The stages.
const (
	joined    Stage = "joined"
	Preloaded Stage = "preloaded"
	Ready     Stage = "ready"
	gaveUp    Stage = "gave_up"
)

// ErrRefused marks an error that the user can put right with other flags.
var ErrRefused = errors.New("nothing was sent")

var runID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$`)

// CheckRunID reports why id cannot name a run.
func CheckRunID(id string) error {
	if !runID.MatchString(id) {
		return fmt.Errorf("a run ID is up to 100 letters, digits, dots, hyphens and underscores, beginning with a letter or digit, not %q", id)
	}
	return nil
}

// Part is one process's part in a run.
type Part struct {
	RunID    string
	Scenario string
	// Plan is the same for processes that are sending the same load.
	Plan          string
	Shard, Shards int
}

// Run is a root that this process may write under.
type Run struct {
	*Service
	Part
	// Created is when the first shard came, by the server's clock.
	Created time.Time
	// Skew is the least by which the server's clock must be ahead of this machine's.
	Skew time.Duration

	root wire.Root
}

// RootPath is the path of a run's root.
func RootPath(runID string) string { return RunsCollection + "/" + runID }

// Join makes a run's root, or finds the one that another shard has made. Each shard can join only once.
func (s *Service) Join(ctx context.Context, part Part) (*Run, error) {
	r := &Run{Service: s, Part: part, root: s.Database.Under(RootPath(part.RunID))}
	root, err := r.findRoot(ctx)
	if err != nil {
		return nil, err
	}
	used := fmt.Errorf("%w: the run ID %s has been used here; choose another, or clean it first", ErrRefused, part.RunID)
	switch fields := root.GetFields(); {
	case !isMarked(root):
		return nil, fmt.Errorf("%w: %s holds data that firedrill did not write; choose another run ID", ErrRefused, RootPath(part.RunID))
	case shardsAt(root, joined)[r.key()] != nil:
		return nil, used
	case fields[planField].GetStringValue() != part.Plan:
		return nil, fmt.Errorf("%w: the run %s was begun with another scenario, other flags or another number of shards", ErrRefused, part.RunID)
	}
	// Counting tells two processes that are here at once that they have the same number.
	count, err := r.reach(ctx, joined)
	if err == nil && count > 1 {
		err = used
	}
	r.Created = root.GetCreateTime().AsTime()
	return r, err
}

// findRoot returns nil if there is no root and yet there are documents under its name.
func (r *Run) findRoot(ctx context.Context) (*pb.Document, error) {
	// In this order, since a shard makes the root before anything under it.
	under, err := r.collectionsUnder(ctx, r.root.Resource(nil))
	if err != nil {
		return nil, err
	}
	root, err := r.get(ctx, r.root.Resource(nil))
	if root != nil || err != nil || len(under) > 0 {
		return root, err
	}
	err = persist(ctx, func(ctx context.Context) error { return r.createRoot(ctx, r.Plan) })
	if err != nil && status.Code(err) != codes.AlreadyExists {
		return nil, fmt.Errorf("cannot create %s: %w", RootPath(r.RunID), err)
	}
	return r.get(ctx, r.root.Resource(nil))
}

func (r *Run) createRoot(ctx context.Context, plan string) error {
	text := func(s string) *pb.Value { return &pb.Value{ValueType: &pb.Value_StringValue{StringValue: s}} }
	_, err := r.commit(ctx, &pb.Write{
		Operation: &pb.Write_Update{Update: &pb.Document{
			Name: r.root.Resource(nil), Fields: map[string]*pb.Value{markField: text(mark), scenarioField: text(r.Scenario), planField: text(plan)},
		}},
		CurrentDocument: &pb.Precondition{ConditionType: &pb.Precondition_Exists{Exists: false}},
	})
	return err
}

// RestoreRoot reports whether the root had been deleted during the run. If so it is marked again,
// or nothing could clean what has been written since. It tries once, and only briefly if ctx has ended.
func (r *Run) RestoreRoot(ctx context.Context) bool {
	patience := connectTimeout
	if ctx.Err() != nil {
		patience = time.Second
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	return r.createRoot(ctx, "") == nil // with no plan, so that nothing joins it
}

func isMarked(root *pb.Document) bool { return root.GetFields()[markField].GetStringValue() == mark }

func shardsAt(root *pb.Document, stage Stage) map[string]*pb.Value {
	return root.GetFields()[string(stage)].GetMapValue().GetFields()
}

func (r *Run) key() string { return "shard_" + strconv.Itoa(r.Shard) }

// get returns nil for a document that is not there.
func (s *Service) get(ctx context.Context, resource string) (found *pb.Document, err error) {
	err = persist(ctx, func(ctx context.Context) error {
		found, err = s.api.GetDocument(about(s.routed(ctx, false), "name", resource), &pb.GetDocumentRequest{Name: resource})
		return err
	})
	if status.Code(err) == codes.NotFound {
		return nil, nil
	}
	return found, err
}

func (s *Service) commit(ctx context.Context, writes ...*pb.Write) (*pb.CommitResponse, error) {
	return s.api.Commit(about(s.routed(ctx, false), "database", string(s.Database)), &pb.CommitRequest{Database: string(s.Database), Writes: writes})
}

// reach notes that this shard is at a stage, and returns how often it has joined. On the way it compares the clocks.
func (r *Run) reach(ctx context.Context, stage Stage) (count int64, err error) {
	one := &pb.Value{ValueType: &pb.Value_IntegerValue{IntegerValue: 1}}
	// A maximum that is sent again changes nothing, and so cannot move the time on which the shards agree.
	transform := &pb.DocumentTransform_FieldTransform{
		FieldPath: string(stage) + "." + r.key(), TransformType: &pb.DocumentTransform_FieldTransform_Maximum{Maximum: one},
	}
	if stage == joined {
		transform.TransformType = &pb.DocumentTransform_FieldTransform_Increment{Increment: one}
	}
	write := &pb.Write{
		Operation:  &pb.Write_Update{Update: &pb.Document{Name: r.root.Resource(nil)}},
		UpdateMask: &pb.DocumentMask{}, CurrentDocument: &pb.Precondition{ConditionType: &pb.Precondition_Exists{Exists: true}},
		UpdateTransforms: []*pb.DocumentTransform_FieldTransform{transform},
	}
	err = persist(ctx, func(ctx context.Context) error {
		sent := time.Now()
		response, err := r.commit(ctx, write)
		if err != nil {
			return err
		}
		committed := response.GetCommitTime().AsTime()
		r.Skew = max(time.Until(committed), 0) + min(committed.Sub(sent), 0)
		for _, result := range response.GetWriteResults() {
			for _, value := range result.GetTransformResults() {
				count = value.GetIntegerValue()
			}
		}
		return nil
	})
	return count, err
}

// Meet says that this shard has reached a stage, and waits until all have. It returns when the
// last did, by the server's clock. For Ready, after which nothing changes the root, all get the same time.
func (r *Run) Meet(ctx context.Context, stage Stage, waiting func(arrived int)) (time.Time, error) {
	const patience, pollEvery = 15 * time.Minute, 500 * time.Millisecond
	if _, err := r.reach(ctx, stage); err != nil {
		return time.Time{}, err
	}
	for began := time.Now(); ; {
		root, err := r.get(ctx, r.root.Resource(nil))
		arrived, came := len(shardsAt(root, stage)), len(shardsAt(root, joined))
		switch {
		case err != nil:
			return time.Time{}, err
		case root == nil:
			return time.Time{}, fmt.Errorf("%s has been deleted", RootPath(r.RunID))
		case len(shardsAt(root, gaveUp)) > 0:
			return time.Time{}, fmt.Errorf("%s gave up before the start", strings.Join(slices.Sorted(maps.Keys(shardsAt(root, gaveUp))), ", "))
		case arrived >= r.Shards:
			return root.GetUpdateTime().AsTime(), nil
		case time.Since(began) > patience:
			return time.Time{}, fmt.Errorf("after 15 minutes, %d of %d shards have joined and %d are %s; all must run at once", came, r.Shards, arrived, stage)
		}
		waiting(arrived)
		if err := Sleep(ctx, pollEvery); err != nil {
			return time.Time{}, err
		}
	}
}

// GiveUp tells the other shards not to wait for this one, if it can.
func (r *Run) GiveUp() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_, _ = r.reach(ctx, gaveUp) // otherwise they run out of patience
}
