-- Alembic's output for `upgrade head --sql`. `make generate` writes this file.
BEGIN;
CREATE TABLE alembic_version (
    version_num VARCHAR(32) NOT NULL,
    CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
-- Running upgrade  -> 0001
CREATE TABLE runs (
    run_id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    base_name VARCHAR NOT NULL,
    inferred_model VARCHAR NOT NULL,
    inferred_agent VARCHAR,
    inferred_version VARCHAR,
    saw_cheats BOOLEAN NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    fingerprint BIGINT,
    model_label VARCHAR,
    agent_label VARCHAR,
    benchmark_version_label VARCHAR,
    suite_label VARCHAR,
    ablation_label BOOLEAN,
    PRIMARY KEY (run_id)
);
COMMENT ON TABLE runs IS 'One row per run, scenario set or agent evaluation run.';
COMMENT ON COLUMN runs.run_id IS 'The run. An id is never used again.';
COMMENT ON COLUMN runs.kind IS 'flights, scenario_set or evaluations.';
COMMENT ON COLUMN runs.name IS 'The folder''s name, after its parents'' where two runs share it.';
COMMENT ON COLUMN runs.base_name IS 'The folder''s name alone, or the evaluation run''s id.';
COMMENT ON COLUMN runs.inferred_model IS 'The name up to its environment or suite word.';
COMMENT ON COLUMN runs.inferred_agent IS 'The agent that the episodes'' files point to.';
COMMENT ON COLUMN runs.inferred_version IS 'The benchmark version, if all prompts agree.';
COMMENT ON COLUMN runs.saw_cheats IS 'Whether the agent''s state holds the simulator''s cheats.';
COMMENT ON COLUMN runs.is_synthetic IS 'Whether any episode was generated or a dry run.';
COMMENT ON COLUMN runs.fingerprint IS 'Digest of all flights; equal for copies of a run.';
COMMENT ON COLUMN runs.model_label IS 'The model, as set by the user.';
COMMENT ON COLUMN runs.agent_label IS 'The agent, as set by the user.';
COMMENT ON COLUMN runs.benchmark_version_label IS 'The version, as set by the user.';
COMMENT ON COLUMN runs.suite_label IS 'The suite of every episode, as set by the user.';
COMMENT ON COLUMN runs.ablation_label IS 'Whether it is an ablation, as set by the user.';
CREATE TABLE run_tags (
    run_id INTEGER NOT NULL,
    key VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    PRIMARY KEY (run_id, key)
);
COMMENT ON TABLE run_tags IS 'One row per run and tag that the user gave it.';
COMMENT ON COLUMN run_tags.run_id IS 'The run.';
COMMENT ON COLUMN run_tags.key IS 'The tag''s name.';
COMMENT ON COLUMN run_tags.value IS 'The tag''s value.';
CREATE TABLE sources (
    source_id INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    path VARCHAR NOT NULL,
    member VARCHAR,
    series INTEGER,
    is_default_run BOOLEAN NOT NULL,
    PRIMARY KEY (source_id)
);
COMMENT ON TABLE sources IS 'One row per run and place where a copy of it was read.';
COMMENT ON COLUMN sources.source_id IS 'The copy.';
COMMENT ON COLUMN sources.run_id IS 'The run.';
COMMENT ON COLUMN sources.path IS 'The run''s folder, archive or payload file, with links resolved.';
COMMENT ON COLUMN sources.member IS 'The run''s folder inside the archive, if it is in one.';
COMMENT ON COLUMN sources.series IS 'Payload files that are copies of each other share this.';
COMMENT ON COLUMN sources.is_default_run IS 'Whether the file''s payloads without a run id go here.';
CREATE TABLE source_files (
    path VARCHAR NOT NULL,
    stamp BIGINT,
    PRIMARY KEY (path)
);
COMMENT ON TABLE source_files IS 'One row per archive or payload file, to skip it while unchanged.';
COMMENT ON COLUMN source_files.path IS 'The file, with links resolved.';
COMMENT ON COLUMN source_files.stamp IS 'Digest of its size and times; NULL to read it again.';
CREATE TABLE episode_folders (
    source_id INTEGER NOT NULL,
    folder VARCHAR NOT NULL,
    run_id INTEGER NOT NULL,
    episode_id BIGINT NOT NULL,
    state VARCHAR NOT NULL,
    is_whole BOOLEAN NOT NULL,
    scenario_id BIGINT,
    inferred_suite VARCHAR,
    image_count INTEGER NOT NULL,
    stamp BIGINT,
    flight_digest BIGINT NOT NULL,
    content_digest BIGINT NOT NULL
);
COMMENT ON TABLE episode_folders IS 'One row per episode folder that was read, in each copy of a run.';
COMMENT ON COLUMN episode_folders.source_id IS 'The copy of the run.';
COMMENT ON COLUMN episode_folders.folder IS 'The folder''s name.';
COMMENT ON COLUMN episode_folders.run_id IS 'The run.';
COMMENT ON COLUMN episode_folders.episode_id IS 'The episode that the name stands for, stored or not.';
COMMENT ON COLUMN episode_folders.state IS 'read, template (parameters alone) or unreadable.';
COMMENT ON COLUMN episode_folders.is_whole IS 'Whether it was finished and undamaged.';
COMMENT ON COLUMN episode_folders.scenario_id IS 'The scenario, if its parameters could be read.';
COMMENT ON COLUMN episode_folders.inferred_suite IS 'The suite of a folder that cannot be scored.';
COMMENT ON COLUMN episode_folders.image_count IS 'Frames to be had from the folder.';
COMMENT ON COLUMN episode_folders.stamp IS 'Digest of file sizes and times; NULL to read it again.';
COMMENT ON COLUMN episode_folders.flight_digest IS 'Digest of the scenario, prompt, path and replies.';
COMMENT ON COLUMN episode_folders.content_digest IS 'Digest of all that was read.';
CREATE TABLE problems (
    origin VARCHAR NOT NULL,
    source_id INTEGER,
    episode_id BIGINT,
    path VARCHAR NOT NULL,
    severity VARCHAR NOT NULL,
    message VARCHAR NOT NULL
);
COMMENT ON TABLE problems IS 'One row per thing that could not be read in full. It goes once mended.';
COMMENT ON COLUMN problems.origin IS 'The run folder, archive or file whose reading found it.';
COMMENT ON COLUMN problems.source_id IS 'The copy of the run.';
COMMENT ON COLUMN problems.episode_id IS 'The episode, stored or not.';
COMMENT ON COLUMN problems.path IS 'The file or folder at fault.';
COMMENT ON COLUMN problems.severity IS 'error if something is not scored or stored, else warning.';
COMMENT ON COLUMN problems.message IS 'The cause and the consequence.';
CREATE TABLE ingests (
    ingest_id INTEGER NOT NULL,
    started_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    product_version VARCHAR NOT NULL,
    paths VARCHAR NOT NULL,
    is_complete BOOLEAN NOT NULL,
    added INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    unchanged INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    highest_run_id INTEGER NOT NULL,
    PRIMARY KEY (ingest_id)
);
COMMENT ON TABLE ingests IS 'One row per ingest that changed the warehouse.';
COMMENT ON COLUMN ingests.ingest_id IS 'The ingest, counting from 1.';
COMMENT ON COLUMN ingests.started_at IS 'When it started, in UTC.';
COMMENT ON COLUMN ingests.product_version IS 'The release of flysearch-wh.';
COMMENT ON COLUMN ingests.paths IS 'The paths that it was given, one a line.';
COMMENT ON COLUMN ingests.is_complete IS 'False if it was stopped after publishing a part.';
COMMENT ON COLUMN ingests.added IS 'Episodes and results that were new.';
COMMENT ON COLUMN ingests.updated IS 'Episodes and results that were replaced.';
COMMENT ON COLUMN ingests.unchanged IS 'Episodes and results that were already stored.';
COMMENT ON COLUMN ingests.removed IS 'Episodes and results that were removed.';
COMMENT ON COLUMN ingests.highest_run_id IS 'The highest run id given out so far.';
CREATE TABLE installed_queries (
    name VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    checksum BIGINT NOT NULL,
    PRIMARY KEY (name)
);
COMMENT ON TABLE installed_queries IS 'One row per view or macro that is ours. All others are left alone.';
COMMENT ON COLUMN installed_queries.name IS 'The view or macro.';
COMMENT ON COLUMN installed_queries.kind IS 'view, macro or macro table.';
COMMENT ON COLUMN installed_queries.checksum IS 'Checksum of the set of queries that it came with.';
INSERT INTO alembic_version (version_num) VALUES ('0001') RETURNING alembic_version.version_num;
-- Running upgrade 0001 -> 0002
CREATE TABLE episodes (
    episode_id BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    episode INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    scenario_id BIGINT NOT NULL,
    parameters_id BIGINT NOT NULL,
    prompt_id BIGINT,
    layout VARCHAR NOT NULL,
    inferred_suite VARCHAR NOT NULL,
    inferred_version VARCHAR,
    inferred_agent VARCHAR,
    saw_cheats BOOLEAN NOT NULL,
    username VARCHAR,
    termination VARCHAR,
    is_abandoned BOOLEAN NOT NULL,
    is_damaged BOOLEAN NOT NULL,
    is_whole BOOLEAN NOT NULL,
    box_min_x_cm DOUBLE PRECISION NOT NULL,
    box_min_y_cm DOUBLE PRECISION NOT NULL,
    box_min_z_cm DOUBLE PRECISION NOT NULL,
    box_max_x_cm DOUBLE PRECISION NOT NULL,
    box_max_y_cm DOUBLE PRECISION NOT NULL,
    box_max_z_cm DOUBLE PRECISION NOT NULL,
    end_x_m DOUBLE PRECISION NOT NULL,
    end_y_m DOUBLE PRECISION NOT NULL,
    end_z_m DOUBLE PRECISION NOT NULL,
    glimpses INTEGER NOT NULL,
    collisions INTEGER NOT NULL,
    corrections INTEGER NOT NULL,
    last_corrections INTEGER NOT NULL,
    last_action VARCHAR,
    last_says_found BOOLEAN,
    last_move_has_decimals BOOLEAN NOT NULL,
    is_last_glimpse_answered BOOLEAN NOT NULL,
    replies_file VARCHAR,
    example_image_file VARCHAR,
    flight_digest BIGINT NOT NULL,
    content_digest BIGINT NOT NULL,
    PRIMARY KEY (episode_id)
);
COMMENT ON TABLE episodes IS 'One row per episode that can be scored. It repeats the last glimpse and reply, so that a verdict reads no other large table.';
COMMENT ON COLUMN episodes.episode_id IS 'The episode: run_id, episode and repeat in one stable number.';
COMMENT ON COLUMN episodes.run_id IS 'The run.';
COMMENT ON COLUMN episodes.episode IS 'The number in the folder''s name.';
COMMENT ON COLUMN episodes.repeat IS 'The number after _r in the folder''s name, else 0.';
COMMENT ON COLUMN episodes.scenario_id IS 'The scenario.';
COMMENT ON COLUMN episodes.parameters_id IS 'All its parameters.';
COMMENT ON COLUMN episodes.prompt_id IS 'The prompt, if logged.';
COMMENT ON COLUMN episodes.layout IS 'current, legacy or human.';
COMMENT ON COLUMN episodes.inferred_suite IS 'The suite that the files point to, or unknown.';
COMMENT ON COLUMN episodes.inferred_version IS 'The benchmark version, going by the prompt.';
COMMENT ON COLUMN episodes.inferred_agent IS 'The agent that the files point to.';
COMMENT ON COLUMN episodes.saw_cheats IS 'Whether the agent''s state holds the simulator''s cheats.';
COMMENT ON COLUMN episodes.username IS 'The human pilot.';
COMMENT ON COLUMN episodes.termination IS 'termination.txt, in today''s spelling.';
COMMENT ON COLUMN episodes.is_abandoned IS 'Whether the human interface marked it suspicious.';
COMMENT ON COLUMN episodes.is_damaged IS 'Whether a position, the replies or the ending were lost.';
COMMENT ON COLUMN episodes.is_whole IS 'Whether it was finished and undamaged.';
COMMENT ON COLUMN episodes.box_min_x_cm IS 'The target''s box in the world: least x.';
COMMENT ON COLUMN episodes.box_min_y_cm IS 'The target''s box in the world: least y.';
COMMENT ON COLUMN episodes.box_min_z_cm IS 'The target''s box in the world: least z.';
COMMENT ON COLUMN episodes.box_max_x_cm IS 'The target''s box in the world: greatest x.';
COMMENT ON COLUMN episodes.box_max_y_cm IS 'The target''s box in the world: greatest y.';
COMMENT ON COLUMN episodes.box_max_z_cm IS 'The target''s box in the world: greatest z.';
COMMENT ON COLUMN episodes.end_x_m IS 'x at the last glimpse, from the target.';
COMMENT ON COLUMN episodes.end_y_m IS 'y at the last glimpse, from the target.';
COMMENT ON COLUMN episodes.end_z_m IS 'z at the last glimpse, from the target.';
COMMENT ON COLUMN episodes.glimpses IS 'How many glimpses were logged.';
COMMENT ON COLUMN episodes.collisions IS 'How many moves hit something.';
COMMENT ON COLUMN episodes.corrections IS 'How many moves the benchmark rejected.';
COMMENT ON COLUMN episodes.last_corrections IS 'How many it rejected at the last glimpse.';
COMMENT ON COLUMN episodes.last_action IS 'The last reply''s action; NULL without replies.';
COMMENT ON COLUMN episodes.last_says_found IS 'says_found of the last reply.';
COMMENT ON COLUMN episodes.last_move_has_decimals IS 'Whether the last reply''s move has decimals.';
COMMENT ON COLUMN episodes.is_last_glimpse_answered IS 'Whether the dialogue ends with a reply.';
COMMENT ON COLUMN episodes.replies_file IS 'The file that the last reply was read from.';
COMMENT ON COLUMN episodes.example_image_file IS 'The example picture of the target.';
COMMENT ON COLUMN episodes.flight_digest IS 'Digest of the scenario, prompt, path and replies.';
COMMENT ON COLUMN episodes.content_digest IS 'Digest of all that was read.';
CREATE TABLE glimpses (
    episode_id BIGINT NOT NULL,
    glimpse INTEGER NOT NULL,
    x_m DOUBLE PRECISION NOT NULL,
    y_m DOUBLE PRECISION NOT NULL,
    z_m DOUBLE PRECISION NOT NULL,
    image_file VARCHAR
);
COMMENT ON TABLE glimpses IS 'One row per picture that the agent was shown.';
COMMENT ON COLUMN glimpses.episode_id IS 'The episode.';
COMMENT ON COLUMN glimpses.glimpse IS 'The glimpse''s number, from 0.';
COMMENT ON COLUMN glimpses.x_m IS 'The drone''s x, from the target.';
COMMENT ON COLUMN glimpses.y_m IS 'The drone''s y, from the target.';
COMMENT ON COLUMN glimpses.z_m IS 'The drone''s z, from the target.';
COMMENT ON COLUMN glimpses.image_file IS 'The frame''s file in the episode folder.';
CREATE TABLE messages (
    episode_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    glimpse INTEGER,
    role VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    text VARCHAR using compression zstd,
    action VARCHAR,
    says_found BOOLEAN,
    move_x_m DOUBLE PRECISION,
    move_y_m DOUBLE PRECISION,
    move_z_m DOUBLE PRECISION,
    correction_kind VARCHAR
);
COMMENT ON TABLE messages IS 'One row per message between the benchmark and the agent.';
COMMENT ON COLUMN messages.episode_id IS 'The episode.';
COMMENT ON COLUMN messages.position IS 'The message''s place in the conversation, from 0.';
COMMENT ON COLUMN messages.glimpse IS 'The glimpse; NULL before the first.';
COMMENT ON COLUMN messages.role IS 'user, assistant, or another that was logged.';
COMMENT ON COLUMN messages.kind IS 'prompt, example, example_image, caption, image, altitude, collision (on the way to this glimpse), correction, reply or text.';
COMMENT ON COLUMN messages.text IS 'The text; NULL for images and the prompt.';
COMMENT ON COLUMN messages.action IS 'A reply as the simulator reads it: claim, move or invalid.';
COMMENT ON COLUMN messages.says_found IS 'Whether a reply has the word found anywhere; for humans, FOUND: True.';
COMMENT ON COLUMN messages.move_x_m IS 'The move''s x, as asked for.';
COMMENT ON COLUMN messages.move_y_m IS 'The move''s y, as asked for; releases differ in sign.';
COMMENT ON COLUMN messages.move_z_m IS 'The move''s z, as asked for.';
COMMENT ON COLUMN messages.correction_kind IS 'too_high, out_of_bounds or reckless.';
CREATE TABLE agent_state (
    episode_id BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    value JSON using compression zstd
);
COMMENT ON TABLE agent_state IS 'One row per episode and key of agent_info.json, less the conversation. A human''s complaints.json is under the key complaints.';
COMMENT ON COLUMN agent_state.episode_id IS 'The episode.';
COMMENT ON COLUMN agent_state.key IS 'The key.';
COMMENT ON COLUMN agent_state.value IS 'Its value, with <image> for each image.';
CREATE TABLE extra_images (
    episode_id BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    image_file VARCHAR NOT NULL
);
COMMENT ON TABLE extra_images IS 'One row per image that an agent logged, such as annotations_3.png.';
COMMENT ON COLUMN extra_images.episode_id IS 'The episode.';
COMMENT ON COLUMN extra_images.key IS 'The agent''s name for the list of images.';
COMMENT ON COLUMN extra_images.number IS 'The image''s place in that list.';
COMMENT ON COLUMN extra_images.image_file IS 'The file in the episode folder.';
CREATE TABLE scenarios (
    scenario_id BIGINT NOT NULL,
    environment VARCHAR NOT NULL,
    seed BIGINT,
    object_type VARCHAR NOT NULL,
    object_x_cm DOUBLE PRECISION,
    object_y_cm DOUBLE PRECISION,
    object_z_cm DOUBLE PRECISION,
    start_x_m DOUBLE PRECISION,
    start_y_m DOUBLE PRECISION,
    start_z_m DOUBLE PRECISION,
    PRIMARY KEY (scenario_id)
);
COMMENT ON TABLE scenarios IS 'One row per scenario, however many runs flew it.';
COMMENT ON COLUMN scenarios.scenario_id IS 'Digest of environment, seed, object and start, as numbers.';
COMMENT ON COLUMN scenarios.environment IS 'city, forest or unknown.';
COMMENT ON COLUMN scenarios.seed IS 'The seed of the generated world.';
COMMENT ON COLUMN scenarios.object_type IS 'The target, such as RED_SPORT_CAR.';
COMMENT ON COLUMN scenarios.object_x_cm IS 'The target''s x in the world.';
COMMENT ON COLUMN scenarios.object_y_cm IS 'The target''s y in the world.';
COMMENT ON COLUMN scenarios.object_z_cm IS 'The target''s z in the world.';
COMMENT ON COLUMN scenarios.start_x_m IS 'The planned start''s x, from the target.';
COMMENT ON COLUMN scenarios.start_y_m IS 'The planned start''s y, from the target.';
COMMENT ON COLUMN scenarios.start_z_m IS 'The planned start''s z, from the target.';
CREATE TABLE scenario_parameters (
    parameters_id BIGINT NOT NULL,
    scenario_id BIGINT NOT NULL,
    object_name VARCHAR,
    difficulty VARCHAR,
    object_pitch_deg DOUBLE PRECISION,
    object_yaw_deg DOUBLE PRECISION,
    object_roll_deg DOUBLE PRECISION,
    sun_y DOUBLE PRECISION,
    sun_z DOUBLE PRECISION,
    forest_live_trees_density DOUBLE PRECISION,
    forest_dead_trees_density DOUBLE PRECISION,
    forest_stones DOUBLE PRECISION,
    forest_cliffs DOUBLE PRECISION,
    scenario_index BIGINT,
    throws BIGINT,
    cansee_restarts BIGINT,
    is_dropped BOOLEAN,
    is_synthetic BOOLEAN,
    parameters JSON NOT NULL using compression zstd,
    PRIMARY KEY (parameters_id)
);
COMMENT ON TABLE scenario_parameters IS 'One row per distinct scenario_params.json. Runs can differ here on one scenario.';
COMMENT ON COLUMN scenario_parameters.parameters_id IS 'Digest of all the parameters.';
COMMENT ON COLUMN scenario_parameters.scenario_id IS 'The scenario.';
COMMENT ON COLUMN scenario_parameters.object_name IS 'What the agent was told to find.';
COMMENT ON COLUMN scenario_parameters.difficulty IS 'The harness''s difficulty setting, such as FS2.';
COMMENT ON COLUMN scenario_parameters.object_pitch_deg IS 'First angle of object_rot.';
COMMENT ON COLUMN scenario_parameters.object_yaw_deg IS 'Second angle of object_rot.';
COMMENT ON COLUMN scenario_parameters.object_roll_deg IS 'Third angle of object_rot.';
COMMENT ON COLUMN scenario_parameters.sun_y IS 'The sun''s rotation about y, in degrees.';
COMMENT ON COLUMN scenario_parameters.sun_z IS 'The sun''s rotation about z, in degrees.';
COMMENT ON COLUMN scenario_parameters.forest_live_trees_density IS 'Density of live trees.';
COMMENT ON COLUMN scenario_parameters.forest_dead_trees_density IS 'Density of dead trees.';
COMMENT ON COLUMN scenario_parameters.forest_stones IS 'Density of stones.';
COMMENT ON COLUMN scenario_parameters.forest_cliffs IS 'Density of cliffs.';
COMMENT ON COLUMN scenario_parameters.scenario_index IS 'The parameter i. It does not identify a scenario.';
COMMENT ON COLUMN scenario_parameters.throws IS 'The parameter throws.';
COMMENT ON COLUMN scenario_parameters.cansee_restarts IS 'The parameter cansee_restarts.';
COMMENT ON COLUMN scenario_parameters.is_dropped IS 'The parameter drop.';
COMMENT ON COLUMN scenario_parameters.is_synthetic IS 'The parameter synthetic, which our generator sets.';
COMMENT ON COLUMN scenario_parameters.parameters IS 'Every parameter, as in the file.';
CREATE TABLE prompts (
    prompt_id BIGINT NOT NULL,
    template_id BIGINT NOT NULL,
    text VARCHAR NOT NULL using compression zstd,
    PRIMARY KEY (prompt_id)
);
COMMENT ON TABLE prompts IS 'One row per distinct prompt.';
COMMENT ON COLUMN prompts.prompt_id IS 'Digest of the text.';
COMMENT ON COLUMN prompts.template_id IS 'Digest of the prompt''s wording, less the target''s name.';
COMMENT ON COLUMN prompts.text IS 'The prompt.';
UPDATE alembic_version SET version_num='0002' WHERE alembic_version.version_num = '0001';
-- Running upgrade 0002 -> 0003
CREATE TABLE eval_results (
    result_id BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    series INTEGER,
    session_id VARCHAR,
    has_run_id BOOLEAN NOT NULL,
    task_id BIGINT NOT NULL,
    payload_digest BIGINT NOT NULL,
    PRIMARY KEY (result_id)
);
COMMENT ON TABLE eval_results IS 'One row per AgentEvalResult.';
COMMENT ON COLUMN eval_results.result_id IS 'The result, in the order stored.';
COMMENT ON COLUMN eval_results.run_id IS 'The evaluation run.';
COMMENT ON COLUMN eval_results.series IS 'The payload files that hold it; NULL if stored directly.';
COMMENT ON COLUMN eval_results.session_id IS 'The payload''s session id.';
COMMENT ON COLUMN eval_results.has_run_id IS 'Whether the payload named its run.';
COMMENT ON COLUMN eval_results.task_id IS 'Digest of the set of expected actions.';
COMMENT ON COLUMN eval_results.payload_digest IS 'Digest of the match results and extra actions.';
CREATE TABLE eval_actions (
    action_id BIGINT NOT NULL,
    action_type VARCHAR NOT NULL,
    action_name VARCHAR,
    action VARCHAR NOT NULL,
    PRIMARY KEY (action_id)
);
COMMENT ON TABLE eval_actions IS 'One row per distinct action.';
COMMENT ON COLUMN eval_actions.action_id IS 'Digest of the action.';
COMMENT ON COLUMN eval_actions.action_type IS 'The action''s type.';
COMMENT ON COLUMN eval_actions.action_name IS 'The action''s name, such as the function called.';
COMMENT ON COLUMN eval_actions.action IS 'The action as canonical JSON, with sorted keys.';
CREATE TABLE eval_expected_actions (
    result_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    action_id BIGINT NOT NULL,
    is_matched BOOLEAN NOT NULL
);
COMMENT ON TABLE eval_expected_actions IS 'One row per result and action that was expected.';
COMMENT ON COLUMN eval_expected_actions.result_id IS 'The result.';
COMMENT ON COLUMN eval_expected_actions.position IS 'The action''s place in match_results, from 0.';
COMMENT ON COLUMN eval_expected_actions.action_id IS 'The action.';
COMMENT ON COLUMN eval_expected_actions.is_matched IS 'Whether the agent took it.';
CREATE TABLE eval_extra_actions (
    result_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    action_id BIGINT NOT NULL
);
COMMENT ON TABLE eval_extra_actions IS 'One row per result and action taken that was not expected.';
COMMENT ON COLUMN eval_extra_actions.result_id IS 'The result.';
COMMENT ON COLUMN eval_extra_actions.position IS 'The action''s place in extra_actions, from 0.';
COMMENT ON COLUMN eval_extra_actions.action_id IS 'The action.';
UPDATE alembic_version SET version_num='0003' WHERE alembic_version.version_num = '0002';
-- Running upgrade 0003 -> 0004
ALTER TABLE runs ADD COLUMN is_named BOOLEAN;
COMMENT ON COLUMN runs.is_named IS 'Whether the user or the payloads chose its name.';
ALTER TABLE runs ADD COLUMN is_archived BOOLEAN;
COMMENT ON COLUMN runs.is_archived IS 'Whether it is kept out of all results.';
ALTER TABLE runs ADD COLUMN is_pruned BOOLEAN;
COMMENT ON COLUMN runs.is_pruned IS 'Whether it is archived only until its logs return.';
ALTER TABLE runs ADD COLUMN archived_from INTEGER;
COMMENT ON COLUMN runs.archived_from IS 'For RUN@N, the run that its results came from.';
ALTER TABLE sources ADD COLUMN part VARCHAR;
COMMENT ON COLUMN sources.part IS 'The run''s own name in a file that names its runs.';
ALTER TABLE source_files ADD COLUMN settings VARCHAR;
COMMENT ON COLUMN source_files.settings IS 'The options that it was read with, as JSON.';
ALTER TABLE source_files ADD COLUMN bookmark VARCHAR;
COMMENT ON COLUMN source_files.bookmark IS 'Where to go on reading if it has only grown, as JSON.';
ALTER TABLE episode_folders ADD COLUMN is_present BOOLEAN;
COMMENT ON COLUMN episode_folders.is_present IS 'Whether the folder was still there at the last look.';
ALTER TABLE eval_results ADD COLUMN task_name VARCHAR;
COMMENT ON COLUMN eval_results.task_name IS 'The task, if the payload names it.';
ALTER TABLE eval_results ADD COLUMN logged_run_id VARCHAR;
COMMENT ON COLUMN eval_results.logged_run_id IS 'The payload''s own run_id.';
ALTER TABLE eval_results ADD COLUMN is_synthetic BOOLEAN;
COMMENT ON COLUMN eval_results.is_synthetic IS 'Whether the payload says that it is synthetic.';
comment on column problems.episode_id is 'The episode or evaluation result, stored or not.';
comment on column sources.series is 'No longer set. The table eval_entries took its place.';
comment on column eval_results.series is 'No longer set. The table eval_entries took its place.';
comment on column eval_results.task_id is 'Digest of the task''s name, or else of the expected actions.';
CREATE TABLE eval_entries (
    source_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    result_id BIGINT NOT NULL,
    is_present BOOLEAN NOT NULL,
    session_id VARCHAR,
    task_name VARCHAR,
    payload_digest BIGINT
);
COMMENT ON TABLE eval_entries IS 'One row per payload that was read, in each file that holds it.';
COMMENT ON COLUMN eval_entries.source_id IS 'The file.';
COMMENT ON COLUMN eval_entries.position IS 'The payload''s place in the file.';
COMMENT ON COLUMN eval_entries.run_id IS 'The evaluation run.';
COMMENT ON COLUMN eval_entries.result_id IS 'The result. One that cannot be scored has no other row.';
COMMENT ON COLUMN eval_entries.is_present IS 'Whether the file still held it when last read.';
COMMENT ON COLUMN eval_entries.session_id IS 'The session id of a payload that cannot be scored.';
COMMENT ON COLUMN eval_entries.task_name IS 'The task that such a payload names.';
COMMENT ON COLUMN eval_entries.payload_digest IS 'Digest of such a payload; NULL for the others.';
update runs set is_archived = false, is_pruned = false, is_named = kind = 'evaluations'
    and not exists (
        from sources where sources.run_id = runs.run_id and is_default_run
        and parse_filename(path, true, 'forward_slash') = runs.name
    );
update sources set part = runs.name from runs
    where sources.run_id = runs.run_id and series is not null and not is_default_run;
update episode_folders set is_present = true;
update eval_results set logged_run_id = runs.name from runs
    where eval_results.run_id = runs.run_id and has_run_id;
insert into eval_entries (source_id, position, run_id, result_id, is_present)
    select
        source_id, row_number() over (partition by source_id order by result_id) - 1,
        eval_results.run_id, result_id, true
    from eval_results inner join sources using (series) order by source_id, result_id;
UPDATE alembic_version SET version_num='0004' WHERE alembic_version.version_num = '0003';
-- Running upgrade 0004 -> 0005
CREATE TABLE notes_on_trials (
    source VARCHAR NOT NULL,
    trial_id BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    value VARCHAR NOT NULL
);
COMMENT ON TABLE notes_on_trials IS 'One row per trial and note that the user gave it, archived trials included.';
COMMENT ON COLUMN notes_on_trials.source IS 'The trial''s source, as in trials.';
COMMENT ON COLUMN notes_on_trials.trial_id IS 'The trial, as in trials.';
COMMENT ON COLUMN notes_on_trials.key IS 'The note''s name, such as cause.';
COMMENT ON COLUMN notes_on_trials.value IS 'The note''s text, never empty.';
UPDATE alembic_version SET version_num='0005' WHERE alembic_version.version_num = '0004';
-- Running upgrade 0005 -> 0006
ALTER TABLE episodes ADD COLUMN flown_glimpses INTEGER;
COMMENT ON COLUMN episodes.flown_glimpses IS 'How many glimpses the dialogue accounts for.';
ALTER TABLE episodes ADD COLUMN stray_positions INTEGER;
COMMENT ON COLUMN episodes.stray_positions IS 'How many positions lie beyond the dialogue.';
ALTER TABLE episodes ADD COLUMN missing_positions INTEGER;
COMMENT ON COLUMN episodes.missing_positions IS 'How many answered glimpses lie beyond the last position.';
ALTER TABLE episodes ADD COLUMN is_y_negated BOOLEAN;
COMMENT ON COLUMN episodes.is_y_negated IS 'Whether y is logged negated; NULL if the episode does not tell.';
ALTER TABLE episodes ALTER COLUMN collisions DROP NOT NULL;
comment on column episodes.collisions is 'How many moves hit something; NULL if not logged.';
ALTER TABLE episodes ALTER COLUMN corrections DROP NOT NULL;
comment on column episodes.corrections is 'How many moves were rejected; NULL if not logged.';
ALTER TABLE episodes ALTER COLUMN last_corrections DROP NOT NULL;
comment on column episodes.last_corrections is 'How many were rejected at the last glimpse.';
ALTER TABLE episodes ALTER COLUMN last_move_has_decimals DROP NOT NULL;
comment on column episodes.last_move_has_decimals is 'Whether the last reply''s move has decimals.';
ALTER TABLE episodes ALTER COLUMN is_last_glimpse_answered DROP NOT NULL;
comment on column episodes.is_last_glimpse_answered is 'Whether the dialogue ends with a reply.';
UPDATE alembic_version SET version_num='0006' WHERE alembic_version.version_num = '0005';
-- Running upgrade 0006 -> 0007
CREATE TABLE inspect_logs (
    log_id BIGINT NOT NULL,
    eval_task_id VARCHAR NOT NULL,
    task VARCHAR NOT NULL,
    task_version VARCHAR NOT NULL,
    task_arguments JSON NOT NULL,
    model VARCHAR NOT NULL,
    solver VARCHAR,
    status VARCHAR NOT NULL,
    created_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    scorer VARCHAR,
    PRIMARY KEY (log_id)
);
COMMENT ON TABLE inspect_logs IS 'One row per Inspect log, however many files hold it.';
COMMENT ON COLUMN inspect_logs.log_id IS 'Digest of the other columns.';
COMMENT ON COLUMN inspect_logs.eval_task_id IS 'Inspect''s task_id, which a log shares with its retries.';
COMMENT ON COLUMN inspect_logs.task IS 'Inspect''s task, which is the suite of its samples.';
COMMENT ON COLUMN inspect_logs.task_version IS 'The task''s version, which is the benchmark version.';
COMMENT ON COLUMN inspect_logs.task_arguments IS 'The arguments that the task was given.';
COMMENT ON COLUMN inspect_logs.model IS 'The model.';
COMMENT ON COLUMN inspect_logs.solver IS 'The solver, if it is not the task''s own. It is the agent.';
COMMENT ON COLUMN inspect_logs.status IS 'success, started, cancelled or error; damaged if read in part.';
COMMENT ON COLUMN inspect_logs.created_at IS 'When the log was begun, in UTC.';
COMMENT ON COLUMN inspect_logs.scorer IS 'The scorer that decides success.';
CREATE TABLE inspect_samples (
    sample_id BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    log_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    epoch INTEGER NOT NULL,
    uuid VARCHAR,
    input VARCHAR NOT NULL,
    target VARCHAR NOT NULL,
    error VARCHAR,
    input_tokens BIGINT,
    output_tokens BIGINT,
    total_tokens BIGINT,
    total_time_s DOUBLE PRECISION,
    working_time_s DOUBLE PRECISION,
    parameters JSON NOT NULL,
    content_digest BIGINT NOT NULL,
    PRIMARY KEY (sample_id)
);
COMMENT ON TABLE inspect_samples IS 'One row per sample and epoch of an Inspect run, scored or not.';
COMMENT ON COLUMN inspect_samples.sample_id IS 'The sample in this epoch, in the order stored.';
COMMENT ON COLUMN inspect_samples.run_id IS 'The run.';
COMMENT ON COLUMN inspect_samples.log_id IS 'The latest log that has it.';
COMMENT ON COLUMN inspect_samples.name IS 'The sample''s id in the log.';
COMMENT ON COLUMN inspect_samples.epoch IS 'The epoch, from 1.';
COMMENT ON COLUMN inspect_samples.uuid IS 'Inspect''s id of this attempt.';
COMMENT ON COLUMN inspect_samples.input IS 'The input''s text, cut after 4,000 characters.';
COMMENT ON COLUMN inspect_samples.target IS 'The target, or several with one on each line.';
COMMENT ON COLUMN inspect_samples.error IS 'The error that ended the sample.';
COMMENT ON COLUMN inspect_samples.input_tokens IS 'Input tokens, over all models that were called.';
COMMENT ON COLUMN inspect_samples.output_tokens IS 'Output tokens, over all models that were called.';
COMMENT ON COLUMN inspect_samples.total_tokens IS 'All tokens, over all models that were called.';
COMMENT ON COLUMN inspect_samples.total_time_s IS 'How long the sample took.';
COMMENT ON COLUMN inspect_samples.working_time_s IS 'That time, less retries and waiting.';
COMMENT ON COLUMN inspect_samples.parameters IS 'The sample''s metadata, less values of more than 1 KiB.';
COMMENT ON COLUMN inspect_samples.content_digest IS 'Digest of all that was read, less the texts.';
CREATE TABLE table_rows (
    row_id BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    row_key BIGINT NOT NULL,
    row_digest BIGINT NOT NULL,
    model VARCHAR,
    agent VARCHAR,
    benchmark_version VARCHAR,
    suite VARCHAR,
    environment VARCHAR,
    task VARCHAR NOT NULL,
    has_task_name BOOLEAN NOT NULL,
    episode INTEGER,
    repeat INTEGER,
    success BOOLEAN,
    score DOUBLE PRECISION,
    is_unfinished BOOLEAN NOT NULL,
    is_ablation BOOLEAN NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    scenario_id BIGINT,
    seed BIGINT,
    object_type VARCHAR,
    object_class VARCHAR,
    start_altitude_m DOUBLE PRECISION,
    parameters JSON NOT NULL,
    PRIMARY KEY (row_id)
);
COMMENT ON TABLE table_rows IS 'One row per row of a table of results, with or without an outcome.';
COMMENT ON COLUMN table_rows.row_id IS 'The row, in the order stored.';
COMMENT ON COLUMN table_rows.run_id IS 'The run.';
COMMENT ON COLUMN table_rows.row_key IS 'Digest of the task and the repeat, unique within a run.';
COMMENT ON COLUMN table_rows.row_digest IS 'Digest of all that was read.';
COMMENT ON COLUMN table_rows.model IS 'The model, if the table states it.';
COMMENT ON COLUMN table_rows.agent IS 'The agent, if the table states it.';
COMMENT ON COLUMN table_rows.benchmark_version IS 'The version, if the table states it.';
COMMENT ON COLUMN table_rows.suite IS 'The suite, if the table states it.';
COMMENT ON COLUMN table_rows.environment IS 'The environment, if the table states it.';
COMMENT ON COLUMN table_rows.task IS 'The task, or else the scenario or the episode.';
COMMENT ON COLUMN table_rows.has_task_name IS 'Whether the table gave a task or a scenario id.';
COMMENT ON COLUMN table_rows.episode IS 'The episode''s number, if the table states it.';
COMMENT ON COLUMN table_rows.repeat IS 'The repeat''s number, if the table states it.';
COMMENT ON COLUMN table_rows.success IS 'Whether the outcome is 1; NULL if it has none.';
COMMENT ON COLUMN table_rows.score IS 'The column score, or else the outcome as a number.';
COMMENT ON COLUMN table_rows.is_unfinished IS 'Whether the table says that the trial is unfinished.';
COMMENT ON COLUMN table_rows.is_ablation IS 'Whether the table says that it is an ablation.';
COMMENT ON COLUMN table_rows.is_synthetic IS 'Whether the table says that it is synthetic.';
COMMENT ON COLUMN table_rows.scenario_id IS 'The scenario that the table names, stored or not.';
COMMENT ON COLUMN table_rows.seed IS 'The seed, by which a scenario can be found.';
COMMENT ON COLUMN table_rows.object_type IS 'The target, by which a scenario can be found.';
COMMENT ON COLUMN table_rows.object_class IS 'The target''s class, likewise.';
COMMENT ON COLUMN table_rows.start_altitude_m IS 'The planned start''s altitude, likewise.';
COMMENT ON COLUMN table_rows.parameters IS 'The other columns, as an object of texts.';
CREATE TABLE inspect_entries (
    source_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    sample_id BIGINT NOT NULL,
    log_id BIGINT NOT NULL,
    is_present BOOLEAN NOT NULL
);
COMMENT ON TABLE inspect_entries IS 'One row per Inspect sample, in each file that holds it.';
COMMENT ON COLUMN inspect_entries.source_id IS 'The file.';
COMMENT ON COLUMN inspect_entries.position IS 'The sample''s place in the log, by epoch and then by name.';
COMMENT ON COLUMN inspect_entries.run_id IS 'The run.';
COMMENT ON COLUMN inspect_entries.sample_id IS 'The sample.';
COMMENT ON COLUMN inspect_entries.log_id IS 'The log that the file held.';
COMMENT ON COLUMN inspect_entries.is_present IS 'Whether the file still held it when last read.';
CREATE TABLE inspect_scores (
    sample_id BIGINT NOT NULL,
    position INTEGER NOT NULL,
    scorer VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    score DOUBLE PRECISION,
    answer VARCHAR
);
COMMENT ON TABLE inspect_scores IS 'One row per Inspect sample and scorer.';
COMMENT ON COLUMN inspect_scores.sample_id IS 'The sample.';
COMMENT ON COLUMN inspect_scores.position IS 'The scorer''s place among those of the sample, from 0.';
COMMENT ON COLUMN inspect_scores.scorer IS 'The scorer, or SCORER.KEY for a member of a list or mapping.';
COMMENT ON COLUMN inspect_scores.value IS 'The value as logged, in JSON.';
COMMENT ON COLUMN inspect_scores.score IS 'The value as a number; NULL if it is not one number.';
COMMENT ON COLUMN inspect_scores.answer IS 'The answer that the scorer found.';
CREATE TABLE table_entries (
    source_id INTEGER NOT NULL,
    line INTEGER NOT NULL,
    run_id INTEGER NOT NULL,
    row_id BIGINT NOT NULL,
    is_present BOOLEAN NOT NULL
);
COMMENT ON TABLE table_entries IS 'One row per row of a table of results, in each file that holds it.';
COMMENT ON COLUMN table_entries.source_id IS 'The file.';
COMMENT ON COLUMN table_entries.line IS 'The row''s line, or its number in a file without lines.';
COMMENT ON COLUMN table_entries.run_id IS 'The run.';
COMMENT ON COLUMN table_entries.row_id IS 'The row.';
COMMENT ON COLUMN table_entries.is_present IS 'Whether the file still held it when last read.';
ALTER TABLE runs ADD COLUMN stated_model VARCHAR;
COMMENT ON COLUMN runs.stated_model IS 'The model, if the run''s own files state it.';
comment on column runs.kind is 'flights, scenario_set, evaluations, inspect or table.';
ALTER TABLE sources ADD COLUMN stated_labels VARCHAR;
COMMENT ON COLUMN sources.stated_labels IS 'The labels that the file states, such as model.';
comment on column sources.part is 'What tells the run from the others in its file.';
UPDATE alembic_version SET version_num='0007' WHERE alembic_version.version_num = '0006';
-- Running upgrade 0007 -> 0008
UPDATE alembic_version SET version_num='0008' WHERE alembic_version.version_num = '0007';
-- Running upgrade 0008 -> 0009
ALTER TABLE sources ADD COLUMN merged_as VARCHAR;
COMMENT ON COLUMN sources.merged_as IS 'For a run of another warehouse, whether it is live or archived there.';
UPDATE alembic_version SET version_num='0009' WHERE alembic_version.version_num = '0008';
-- Running upgrade 0009 -> 0010
ALTER TABLE sources DROP COLUMN series;
ALTER TABLE sources DROP COLUMN is_default_run;
ALTER TABLE eval_results DROP COLUMN series;
ALTER TABLE eval_results DROP COLUMN has_run_id;
UPDATE alembic_version SET version_num='0010' WHERE alembic_version.version_num = '0009';
-- Running upgrade 0010 -> 0011
ALTER TABLE runs ADD COLUMN stated_tags VARCHAR;
COMMENT ON COLUMN runs.stated_tags IS 'The options and tags that the run''s own files state, as an object of texts.';
ALTER TABLE runs ADD COLUMN reading VARCHAR;
COMMENT ON COLUMN runs.reading IS 'The options that its last file was read with, and how to know that file again.';
update runs set reading = last_files.reading
        from (
            select
                run_id,
                arg_max(
                    json_object('settings', settings::json, 'name', parse_filename(path)), source_id
                ) as reading
            from sources inner join source_files using (path)
            where member is null and settings != '{}'
            group by run_id
        ) as last_files
        where runs.run_id = last_files.run_id;
UPDATE alembic_version SET version_num='0011' WHERE alembic_version.version_num = '0010';
-- Running upgrade 0011 -> 0012
update episodes set flown_glimpses = fitting.last_glimpse + 1, stray_positions = 0
from (
    select
        episode_id,
        max(glimpse) as last_glimpse,
        list(glimpse) filter (where z_m = stated_z_m) as at_altitude,
        any_value(stated_glimpse) as stated_glimpse
    from glimpses
    inner join (
        select
            episode_id,
            max(glimpse) as stated_glimpse,
            try_cast(regexp_extract(arg_max(text, position), '-?\d+(\.\d+)?') as double)
                as stated_z_m
        from messages
        where kind = 'altitude'
            and episode_id in (select episode_id from episodes where stray_positions > 0)
        group by episode_id
    ) using (episode_id)
    group by episode_id
) as fitting
where episodes.episode_id = fitting.episode_id
    and list_contains(at_altitude, last_glimpse)
    and not list_contains(at_altitude, stated_glimpse);
update episodes
set end_x_m = x_m, end_y_m = y_m, end_z_m = z_m, glimpses = glimpses - stray_positions
from (
    select episode_id, x_m, y_m, z_m
    from glimpses inner join episodes using (episode_id)
    where layout = 'current' and stray_positions > 0 and glimpse < flown_glimpses
    qualify glimpse = max(glimpse) over (partition by episode_id)
) as ends
where episodes.episode_id = ends.episode_id;
update runs set inferred_model = corrected.model
from (
    select
        run_id,
        list_transform(
            list_prepend(base_name, list_transform(
                list_reverse(string_split(location, '/')),
                lambda folder: regexp_replace(folder, '(?i)\.(zip|t[gx]z|tzst|tbz2?|tar(\.(gz|xz|bz2|zst|zstd))?)$', '')
            )),
            lambda part: translate(
                regexp_replace(regexp_replace(regexp_replace(regexp_replace(part, '([a-z0-9])([A-Z])', '\1' || chr(9) || '\2', 'g'), '(\d)\.(\d)', '\1' || chr(10) || '\2', 'g'), '^(?:(?:(?i:new|run|seed|shard|part|eval|reckless|flysearch)\d*|\d+)(?:[-_. ]+|$))*(?:(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))\d*)+(?:[-_. \t]+|$)(?:(?:(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))\d*)+(?:[-_. \t]+|$)|(?:(?i:new|run|seed|shard|part|eval|reckless|flysearch)\d*|\d+)(?:[-_. ]+|$))*', ''), '(?s)[-_. \t]+(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))(?:[^a-z].*)?$', ''),
                chr(10) || chr(9),
                '.'
            )
        ) as models,
        coalesce(list_filter(models, lambda each: each != '')[1], 'unknown') as model
    from runs
    left join (
        select run_id, arg_min(concat_ws('/', path, member), source_id) as location
        from sources
        group by run_id
    ) using (run_id)
    where kind in ('flights', 'scenario_set') and archived_from is null and (
        regexp_matches(regexp_replace(regexp_replace(inferred_model, '([a-z0-9])([A-Z])', '\1' || chr(9) || '\2', 'g'), '(\d)\.(\d)', '\1' || chr(10) || '\2', 'g'), '^(?:(?:(?i:new|run|seed|shard|part|eval|reckless|flysearch)\d*|\d+)(?:[-_. ]+|$))*(?:(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))\d*)+(?:[-_. \t]+|$)(?:(?:(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))\d*)+(?:[-_. \t]+|$)|(?:(?i:new|run|seed|shard|part|eval|reckless|flysearch)\d*|\d+)(?:[-_. ]+|$))*')
        or regexp_matches(regexp_replace(regexp_replace(base_name, '([a-z0-9])([A-Z])', '\1' || chr(9) || '\2', 'g'), '(\d)\.(\d)', '\1' || chr(10) || '\2', 'g'), '^(?:(?:(?i:new|run|seed|shard|part|eval|reckless|flysearch)\d*|\d+)(?:[-_. ]+|$))*(?:(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))\d*)+(?:[-_. \t]+|$)(?:(?:(?i:city|forest|anomaly|fs[-_ ]?(?:[12]|anomaly))\d*)+(?:[-_. \t]+|$)|(?:(?i:new|run|seed|shard|part|eval|reckless|flysearch)\d*|\d+)(?:[-_. ]+|$))*')
        and starts_with(base_name, inferred_model)
    )
) as corrected
where coalesce(runs.archived_from, runs.run_id) = corrected.run_id;
UPDATE alembic_version SET version_num='0012' WHERE alembic_version.version_num = '0011';
-- Running upgrade 0012 -> 0013
ALTER TABLE inspect_logs ADD COLUMN scorer_origin VARCHAR;
COMMENT ON COLUMN inspect_logs.scorer_origin IS 'option if --scorer chose the scorer, declared if the task did, and else first.';
ALTER TABLE inspect_logs ADD COLUMN scorers JSON DEFAULT '[]';
COMMENT ON COLUMN inspect_logs.scorers IS 'The list of all its scorers, and of their members.';
ALTER TABLE inspect_logs ALTER COLUMN scorers SET NOT NULL;
ALTER TABLE inspect_logs ALTER COLUMN scorers DROP DEFAULT;
ALTER TABLE inspect_logs ADD COLUMN success_rule VARCHAR;
COMMENT ON COLUMN inspect_logs.success_rule IS 'The condition of --success-when.';
ALTER TABLE inspect_logs ADD COLUMN reducer VARCHAR;
COMMENT ON COLUMN inspect_logs.reducer IS 'How its headline reduces epochs, if not by the mean.';
ALTER TABLE inspect_logs ADD COLUMN other_headline VARCHAR;
COMMENT ON COLUMN inspect_logs.other_headline IS 'Its headline and the mean, if those differ.';
ALTER TABLE inspect_logs ADD COLUMN cluster_key VARCHAR;
COMMENT ON COLUMN inspect_logs.cluster_key IS 'The metadata key that its metrics cluster by.';
ALTER TABLE inspect_logs ADD COLUMN tags JSON DEFAULT '{}';
COMMENT ON COLUMN inspect_logs.tags IS 'Its options, tags and metadata, as an object of texts.';
ALTER TABLE inspect_logs ALTER COLUMN tags SET NOT NULL;
ALTER TABLE inspect_logs ALTER COLUMN tags DROP DEFAULT;
ALTER TABLE inspect_logs ADD COLUMN dataset_size INTEGER;
COMMENT ON COLUMN inspect_logs.dataset_size IS 'The samples of the dataset, before any limit.';
ALTER TABLE inspect_logs ADD COLUMN has_shuffled_ids BOOLEAN DEFAULT false;
COMMENT ON COLUMN inspect_logs.has_shuffled_ids IS 'Whether its samples were numbered after a shuffle.';
ALTER TABLE inspect_logs ALTER COLUMN has_shuffled_ids SET NOT NULL;
ALTER TABLE inspect_logs ALTER COLUMN has_shuffled_ids DROP DEFAULT;
ALTER TABLE inspect_logs ADD COLUMN is_merged BOOLEAN DEFAULT false;
COMMENT ON COLUMN inspect_logs.is_merged IS 'Whether it was merged from the logs of shards.';
ALTER TABLE inspect_logs ALTER COLUMN is_merged SET NOT NULL;
ALTER TABLE inspect_logs ALTER COLUMN is_merged DROP DEFAULT;
ALTER TABLE inspect_logs ADD COLUMN scored_at TIMESTAMP WITHOUT TIME ZONE;
COMMENT ON COLUMN inspect_logs.scored_at IS 'When its first sample was last scored, in UTC.';
ALTER TABLE inspect_logs ADD COLUMN edits INTEGER DEFAULT 0;
COMMENT ON COLUMN inspect_logs.edits IS 'Edits of its scores and tags, and invalid samples.';
ALTER TABLE inspect_logs ALTER COLUMN edits SET NOT NULL;
ALTER TABLE inspect_logs ALTER COLUMN edits DROP DEFAULT;
ALTER TABLE inspect_samples ADD COLUMN question_digest BIGINT;
COMMENT ON COLUMN inspect_samples.question_digest IS 'Digest of the whole input, choices and target; NULL until its log is read again.';
ALTER TABLE inspect_samples ADD COLUMN detail_digest BIGINT;
COMMENT ON COLUMN inspect_samples.detail_digest IS 'Digest of the dataset''s metadata, if another sample of the log has the same text.';
ALTER TABLE inspect_samples ADD COLUMN media_form VARCHAR;
COMMENT ON COLUMN inspect_samples.media_form IS 'How the log holds its pictures or other media: attachment, data, link or removed.';
ALTER TABLE inspect_samples ADD COLUMN media_digest BIGINT;
COMMENT ON COLUMN inspect_samples.media_digest IS 'Digest of those media, as the log holds them.';
ALTER TABLE inspect_samples ADD COLUMN invalidation VARCHAR;
COMMENT ON COLUMN inspect_samples.invalidation IS 'Why it was marked invalid; empty for no reason.';
ALTER TABLE inspect_samples ADD COLUMN verdict BOOLEAN;
COMMENT ON COLUMN inspect_samples.verdict IS 'Whether it meets the condition of --success-when.';
ALTER TABLE inspect_samples ADD COLUMN cached_tokens BIGINT;
COMMENT ON COLUMN inspect_samples.cached_tokens IS 'Input tokens that were read from a cache.';
ALTER TABLE inspect_samples ADD COLUMN cache_write_tokens BIGINT;
COMMENT ON COLUMN inspect_samples.cache_write_tokens IS 'Input tokens that were written to a cache.';
ALTER TABLE inspect_samples ADD COLUMN reasoning_tokens BIGINT;
COMMENT ON COLUMN inspect_samples.reasoning_tokens IS 'Tokens that the models spent on reasoning.';
ALTER TABLE inspect_samples ADD COLUMN cost DOUBLE PRECISION;
COMMENT ON COLUMN inspect_samples.cost IS 'The cost that Inspect worked out, in dollars.';
comment on column inspect_logs.scorer is 'The scorer of its headline, or that of --scorer.';
update inspect_logs
    set
        scorers = to_json(found.names),
        scorer = coalesce(
            list_filter(found.members, lambda name: starts_with(name, scorer || '.'))[1], scorer
        )
    from (
        select
            log_id,
            list(name order by position, name) as names,
            list(name order by position, name) filter (where has_several_before) as members
        from (
            select
                log_id,
                name,
                min(position) as position,
                bool_or(has_several_before) as has_several_before
            from (
                select
                    log_id,
                    scores.scorer as name,
                    position,
                    lag(value[1] in ('{', '[')) over (partition by sample_id order by position)
                        as has_several_before
                from inspect_scores as scores inner join inspect_samples using (sample_id)
            )
            group by all
        )
        group by log_id
    ) as found
    where inspect_logs.log_id = found.log_id;
update inspect_logs
    set scorer_origin = case
        when exists (
            from inspect_entries
            inner join sources using (source_id)
            inner join source_files using (path)
            where
                inspect_entries.log_id = inspect_logs.log_id
                and json_extract_string(settings, 'scorer') = inspect_logs.scorer
        ) then 'option'
        else 'first'
    end
    where scorer is not null;
update inspect_logs set tags = found.tags
    from (
        select log_id, json_group_object(name, value) as tags
        from (
            select
                log_id,
                unnest(json_keys(task_arguments)) as name,
                unnest(json_extract_string(task_arguments, '$.*')) as value
            from inspect_logs
        )
        where value != ''
        group by log_id
    ) as found
    where inspect_logs.log_id = found.log_id;
update runs set stated_tags = found.tags
    from (
        select run_id, arg_max(tags::varchar, created_at) as tags
        from inspect_samples inner join inspect_logs using (log_id)
        group by run_id
    ) as found
    where runs.run_id = found.run_id and found.tags != '{}';
UPDATE alembic_version SET version_num='0013' WHERE alembic_version.version_num = '0012';
-- Running upgrade 0013 -> 0014
ALTER TABLE sources ADD COLUMN snapshot_id INTEGER;
COMMENT ON COLUMN sources.snapshot_id IS 'For a table, the rows that it holds.';
ALTER TABLE sources ADD COLUMN skipped_rows INTEGER;
COMMENT ON COLUMN sources.skipped_rows IS 'For a table, how many rows before them came with other labels.';
create temp table earlier_rows as from table_rows;
DROP TABLE table_rows;
CREATE TABLE table_rows (
    row_id BIGINT NOT NULL,
    run_id INTEGER NOT NULL,
    snapshot_id INTEGER NOT NULL,
    line INTEGER,
    is_judged_by_score BOOLEAN NOT NULL,
    model VARCHAR,
    agent VARCHAR,
    benchmark_version VARCHAR,
    suite VARCHAR,
    environment VARCHAR,
    task VARCHAR NOT NULL,
    has_task_name BOOLEAN NOT NULL,
    episode INTEGER,
    repeat INTEGER,
    success BOOLEAN,
    score DOUBLE PRECISION,
    is_unfinished BOOLEAN NOT NULL,
    is_ablation BOOLEAN NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    scenario_id BIGINT,
    seed BIGINT,
    object_type VARCHAR,
    object_class VARCHAR,
    start_altitude_m DOUBLE PRECISION,
    parameters JSON NOT NULL
);
COMMENT ON TABLE table_rows IS 'One row per row of a table of results, with or without an outcome.';
COMMENT ON COLUMN table_rows.row_id IS 'The row, in the order stored.';
COMMENT ON COLUMN table_rows.run_id IS 'The run.';
COMMENT ON COLUMN table_rows.snapshot_id IS 'The rows that one file held for this run at one time.';
COMMENT ON COLUMN table_rows.line IS 'The row''s line, or its number in a file without lines.';
COMMENT ON COLUMN table_rows.is_judged_by_score IS 'Whether success means only that the score is 1.';
COMMENT ON COLUMN table_rows.model IS 'The model, if the table states it.';
COMMENT ON COLUMN table_rows.agent IS 'The agent, if the table states it.';
COMMENT ON COLUMN table_rows.benchmark_version IS 'The version, if the table states it.';
COMMENT ON COLUMN table_rows.suite IS 'The suite, if the table states it.';
COMMENT ON COLUMN table_rows.environment IS 'The environment, if the table states it.';
COMMENT ON COLUMN table_rows.task IS 'The task, or else the scenario or the episode.';
COMMENT ON COLUMN table_rows.has_task_name IS 'Whether the table gave a task or a scenario id.';
COMMENT ON COLUMN table_rows.episode IS 'The episode''s number, if the table states it.';
COMMENT ON COLUMN table_rows.repeat IS 'The repeat''s number, if the table states it.';
COMMENT ON COLUMN table_rows.success IS 'Whether the outcome is 1; NULL if it has none.';
COMMENT ON COLUMN table_rows.score IS 'The column score, or else the outcome as a number.';
COMMENT ON COLUMN table_rows.is_unfinished IS 'Whether the table says that the trial is unfinished.';
COMMENT ON COLUMN table_rows.is_ablation IS 'Whether the table says that it is an ablation.';
COMMENT ON COLUMN table_rows.is_synthetic IS 'Whether the table says that it is synthetic.';
COMMENT ON COLUMN table_rows.scenario_id IS 'The scenario that the table names, stored or not.';
COMMENT ON COLUMN table_rows.seed IS 'The seed, by which a scenario can be found.';
COMMENT ON COLUMN table_rows.object_type IS 'The target, by which a scenario can be found.';
COMMENT ON COLUMN table_rows.object_class IS 'The target''s class, likewise.';
COMMENT ON COLUMN table_rows.start_altitude_m IS 'The planned start''s altitude, likewise.';
COMMENT ON COLUMN table_rows.parameters IS 'The other columns, as an object of texts.';
insert into table_rows by name
with sized_entries as (
    select *, count(*) over (partition by source_id) as size from table_entries
),
holders as (
    select
        row_id,
        arg_max(source_id, (is_present, size, -source_id)) as source_id,
        arg_max(line, (is_present, size, -source_id)) as line
    from sized_entries
    group by row_id
)
select
    earlier_rows.* exclude (row_key, row_digest),
    dense_rank() over (order by run_id, source_id) as snapshot_id,
    nullif(line, 0) as line,
    (success = (score = 1) and score between 0 and 1) is true as is_judged_by_score
from earlier_rows left join holders using (row_id)
order by row_id;
drop table earlier_rows;
update sources set snapshot_id = held.snapshot_id
        from (
            select source_id, mode(snapshot_id) as snapshot_id
            from table_entries inner join table_rows using (row_id)
            group by source_id
        ) as held
        where sources.source_id = held.source_id;
delete from sources where snapshot_id is null and run_id in (select run_id from runs where kind = 'table');
DROP TABLE table_entries;
UPDATE alembic_version SET version_num='0014' WHERE alembic_version.version_num = '0013';
-- Running upgrade 0014 -> 0015
ALTER TABLE notes_on_trials ADD COLUMN noted_at TIMESTAMP WITHOUT TIME ZONE;
COMMENT ON COLUMN notes_on_trials.noted_at IS 'When the text was written, in UTC. NULL if an earlier release stored it.';
CREATE TABLE note_history (
    source VARCHAR NOT NULL,
    trial_id BIGINT NOT NULL,
    key VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    noted_at TIMESTAMP WITHOUT TIME ZONE,
    fate VARCHAR NOT NULL,
    ended_at TIMESTAMP WITHOUT TIME ZONE NOT NULL
);
COMMENT ON TABLE note_history IS 'One row per text that a trial''s note no longer has, archived trials included.';
COMMENT ON COLUMN note_history.source IS 'The trial''s source, as in trials.';
COMMENT ON COLUMN note_history.trial_id IS 'The trial, as in trials.';
COMMENT ON COLUMN note_history.key IS 'The note''s name, such as cause.';
COMMENT ON COLUMN note_history.value IS 'The earlier text.';
COMMENT ON COLUMN note_history.noted_at IS 'When the text was written, in UTC. NULL if an earlier release stored it.';
COMMENT ON COLUMN note_history.fate IS 'replaced, removed, or not_taken if a merge brought it and ours stayed.';
COMMENT ON COLUMN note_history.ended_at IS 'When that happened, in UTC.';
UPDATE alembic_version SET version_num='0015' WHERE alembic_version.version_num = '0014';
-- Running upgrade 0015 -> 0016
ALTER TABLE runs ADD COLUMN uid VARCHAR DEFAULT '';
COMMENT ON COLUMN runs.uid IS 'The run''s id in every warehouse that it reaches. RUN@N has that of RUN.';
ALTER TABLE runs ADD COLUMN changed_at TIMESTAMP WITHOUT TIME ZONE DEFAULT '1970-01-01';
COMMENT ON COLUMN runs.changed_at IS 'When an ingest of logs last changed its results, in UTC.';
ALTER TABLE runs ADD COLUMN changed_on BIGINT;
COMMENT ON COLUMN runs.changed_on IS 'Digest of the name of that ingest''s machine.';
ALTER TABLE runs ADD COLUMN other_uids VARCHAR;
COMMENT ON COLUMN runs.other_uids IS 'The uids of the runs that turned out to be this one, with spaces between.';
ALTER TABLE runs ALTER COLUMN uid SET NOT NULL;
ALTER TABLE runs ALTER COLUMN uid DROP DEFAULT;
ALTER TABLE runs ALTER COLUMN changed_at SET NOT NULL;
ALTER TABLE runs ALTER COLUMN changed_at DROP DEFAULT;
update runs set
            uid = left(md5(coalesce(first_ingest, uuid()::varchar) || ' ' || families.run_id), 24),
            changed_at = coalesce(families.changed_at, runs.changed_at)
        from (
            select
                families.run_id,
                min((ingest_id, started_at, paths, added))::varchar as first_ingest,
                arg_min(started_at + to_microseconds(ingest_id), ingest_id)
                    filter (where highest_run_id >= last_run_id) as changed_at
            from (
                select coalesce(archived_from, run_id) as run_id, max(run_id) as last_run_id
                from runs group by all
            ) as families
            inner join ingests on highest_run_id >= families.run_id
            group by families.run_id
            union all by name
            select distinct coalesce(archived_from, run_id) as run_id from runs
            where coalesce(archived_from, run_id) > all (select highest_run_id from ingests)
        ) as families
        where coalesce(runs.archived_from, runs.run_id) = families.run_id;
update runs set
            name = name || '#' || run_id,
            stated_model = case when kind = 'evaluations' then name else stated_model end
        where run_id not in (select min(run_id) from runs group by name);
UPDATE alembic_version SET version_num='0016' WHERE alembic_version.version_num = '0015';
-- Running upgrade 0016 -> 0017
ALTER TABLE inspect_samples ADD COLUMN choices VARCHAR;
COMMENT ON COLUMN inspect_samples.choices IS 'The choices, one on each line after its letter.';
ALTER TABLE inspect_scores ADD COLUMN explanation VARCHAR;
COMMENT ON COLUMN inspect_scores.explanation IS 'The scorer''s explanation of the value.';
update inspect_samples set content_digest = xor(content_digest, 1);
UPDATE alembic_version SET version_num='0017' WHERE alembic_version.version_num = '0016';
-- Running upgrade 0017 -> 0018
ALTER TABLE inspect_samples ADD COLUMN own_usage JSON;
COMMENT ON COLUMN inspect_samples.own_usage IS 'The tokens and cost without those of graders; NULL if it is the same.';
ALTER TABLE table_rows ADD COLUMN cost DOUBLE PRECISION;
COMMENT ON COLUMN table_rows.cost IS 'What the trial cost, in the currency of its source.';
ALTER TABLE table_rows ADD COLUMN input_tokens BIGINT;
COMMENT ON COLUMN table_rows.input_tokens IS 'The tokens that the model read.';
ALTER TABLE table_rows ADD COLUMN output_tokens BIGINT;
COMMENT ON COLUMN table_rows.output_tokens IS 'The tokens that the model wrote.';
ALTER TABLE table_rows ADD COLUMN seconds DOUBLE PRECISION;
COMMENT ON COLUMN table_rows.seconds IS 'How long the trial took.';
ALTER TABLE table_rows ADD COLUMN glimpses INTEGER;
COMMENT ON COLUMN table_rows.glimpses IS 'The pictures that the agent was shown.';
update table_rows
set cost = moved.amount, parameters = json_merge_patch(parameters, json_object(moved.key, null))
from (
    with names as (
        select snapshot_id, key, list_position(
            ['cost', 'cost_usd', 'total_cost', 'total_cost_usd'], regexp_replace(lower(key), '[\s_-]+', '_', 'g')
        ) as preference
        from (select distinct snapshot_id, unnest(json_keys(parameters)) as key from table_rows)
        where preference is not null
    ),
    cells as (
        select row_id, snapshot_id, key, preference, parameters ->> ('$."' || key || '"') as cell,
            lower(cell) in ('na', 'n/a', '#n/a', '<na>', 'nan', 'null', 'none', '\n', '-') as is_empty, trim(cell, '$ ') as digits,
            try_cast(case
                when not regexp_full_match(digits, '[1-9]\d{0,2}(,\d{3})+(\.\d+)?') then replace(digits, ',', '.')
                when False or contains(digits, '.') then replace(digits, ',', '')
            end as double) as number,
            case when number between 0 and 1e15 and (not False or number = floor(number))
                then abs(number) end as amount
        from table_rows inner join names using (snapshot_id)
    ),
    chosen as (
        select snapshot_id, key from cells group by snapshot_id, key, preference
        having 2 * count(amount) >= count(*) filter (not is_empty)
        qualify row_number() over (partition by snapshot_id order by preference, key) = 1
    )
    from cells semi join chosen using (snapshot_id, key) where is_empty or amount is not null
) as moved
where table_rows.row_id = moved.row_id;
update table_rows
set input_tokens = moved.amount, parameters = json_merge_patch(parameters, json_object(moved.key, null))
from (
    with names as (
        select snapshot_id, key, list_position(
            ['input_tokens', 'prompt_tokens', 'n_input_tokens', 'tokens_in'], regexp_replace(lower(key), '[\s_-]+', '_', 'g')
        ) as preference
        from (select distinct snapshot_id, unnest(json_keys(parameters)) as key from table_rows)
        where preference is not null
    ),
    cells as (
        select row_id, snapshot_id, key, preference, parameters ->> ('$."' || key || '"') as cell,
            lower(cell) in ('na', 'n/a', '#n/a', '<na>', 'nan', 'null', 'none', '\n', '-') as is_empty, trim(cell, '$ ') as digits,
            try_cast(case
                when not regexp_full_match(digits, '[1-9]\d{0,2}(,\d{3})+(\.\d+)?') then replace(digits, ',', '.')
                when True or contains(digits, '.') then replace(digits, ',', '')
            end as double) as number,
            case when number between 0 and 1e15 and (not True or number = floor(number))
                then abs(number) end as amount
        from table_rows inner join names using (snapshot_id)
    ),
    chosen as (
        select snapshot_id, key from cells group by snapshot_id, key, preference
        having 2 * count(amount) >= count(*) filter (not is_empty)
        qualify row_number() over (partition by snapshot_id order by preference, key) = 1
    )
    from cells semi join chosen using (snapshot_id, key) where is_empty or amount is not null
) as moved
where table_rows.row_id = moved.row_id;
update table_rows
set output_tokens = moved.amount, parameters = json_merge_patch(parameters, json_object(moved.key, null))
from (
    with names as (
        select snapshot_id, key, list_position(
            ['output_tokens', 'completion_tokens', 'n_output_tokens', 'tokens_out'], regexp_replace(lower(key), '[\s_-]+', '_', 'g')
        ) as preference
        from (select distinct snapshot_id, unnest(json_keys(parameters)) as key from table_rows)
        where preference is not null
    ),
    cells as (
        select row_id, snapshot_id, key, preference, parameters ->> ('$."' || key || '"') as cell,
            lower(cell) in ('na', 'n/a', '#n/a', '<na>', 'nan', 'null', 'none', '\n', '-') as is_empty, trim(cell, '$ ') as digits,
            try_cast(case
                when not regexp_full_match(digits, '[1-9]\d{0,2}(,\d{3})+(\.\d+)?') then replace(digits, ',', '.')
                when True or contains(digits, '.') then replace(digits, ',', '')
            end as double) as number,
            case when number between 0 and 1e15 and (not True or number = floor(number))
                then abs(number) end as amount
        from table_rows inner join names using (snapshot_id)
    ),
    chosen as (
        select snapshot_id, key from cells group by snapshot_id, key, preference
        having 2 * count(amount) >= count(*) filter (not is_empty)
        qualify row_number() over (partition by snapshot_id order by preference, key) = 1
    )
    from cells semi join chosen using (snapshot_id, key) where is_empty or amount is not null
) as moved
where table_rows.row_id = moved.row_id;
update table_rows
set seconds = moved.amount, parameters = json_merge_patch(parameters, json_object(moved.key, null))
from (
    with names as (
        select snapshot_id, key, list_position(
            ['seconds', 'duration_s', 'duration_sec', 'duration_seconds', 'total_time_s', 'total_time_sec', 'total_time_seconds', 'time_s', 'time_sec', 'time_seconds', 'elapsed_s', 'elapsed_sec', 'elapsed_seconds', 'latency_s', 'latency_sec', 'latency_seconds'], regexp_replace(lower(key), '[\s_-]+', '_', 'g')
        ) as preference
        from (select distinct snapshot_id, unnest(json_keys(parameters)) as key from table_rows)
        where preference is not null
    ),
    cells as (
        select row_id, snapshot_id, key, preference, parameters ->> ('$."' || key || '"') as cell,
            lower(cell) in ('na', 'n/a', '#n/a', '<na>', 'nan', 'null', 'none', '\n', '-') as is_empty, trim(cell, '$ ') as digits,
            try_cast(case
                when not regexp_full_match(digits, '[1-9]\d{0,2}(,\d{3})+(\.\d+)?') then replace(digits, ',', '.')
                when False or contains(digits, '.') then replace(digits, ',', '')
            end as double) as number,
            case when number between 0 and 1e15 and (not False or number = floor(number))
                then abs(number) end as amount
        from table_rows inner join names using (snapshot_id)
    ),
    chosen as (
        select snapshot_id, key from cells group by snapshot_id, key, preference
        having 2 * count(amount) >= count(*) filter (not is_empty)
        qualify row_number() over (partition by snapshot_id order by preference, key) = 1
    )
    from cells semi join chosen using (snapshot_id, key) where is_empty or amount is not null
) as moved
where table_rows.row_id = moved.row_id;
update table_rows
set glimpses = moved.amount, parameters = json_merge_patch(parameters, json_object(moved.key, null))
from (
    with names as (
        select snapshot_id, key, list_position(
            ['glimpses'], regexp_replace(lower(key), '[\s_-]+', '_', 'g')
        ) as preference
        from (select distinct snapshot_id, unnest(json_keys(parameters)) as key from table_rows)
        where preference is not null
    ),
    cells as (
        select row_id, snapshot_id, key, preference, parameters ->> ('$."' || key || '"') as cell,
            lower(cell) in ('na', 'n/a', '#n/a', '<na>', 'nan', 'null', 'none', '\n', '-') as is_empty, trim(cell, '$ ') as digits,
            try_cast(case
                when not regexp_full_match(digits, '[1-9]\d{0,2}(,\d{3})+(\.\d+)?') then replace(digits, ',', '.')
                when True or contains(digits, '.') then replace(digits, ',', '')
            end as double) as number,
            case when number between 0 and 1e9 and (not True or number = floor(number))
                then abs(number) end as amount
        from table_rows inner join names using (snapshot_id)
    ),
    chosen as (
        select snapshot_id, key from cells group by snapshot_id, key, preference
        having 2 * count(amount) >= count(*) filter (not is_empty)
        qualify row_number() over (partition by snapshot_id order by preference, key) = 1
    )
    from cells semi join chosen using (snapshot_id, key) where is_empty or amount is not null
) as moved
where table_rows.row_id = moved.row_id;
update runs set fingerprint = digests.fingerprint
from (
    select run_id, cast(mod(sum(hash(
        model, agent, benchmark_version, suite, environment, task, repeat, success, score,
        concat(parameters, cost, input_tokens, output_tokens, seconds, glimpses)
    )), 9223372036854775807) as bigint) as fingerprint
    from table_rows group by run_id having bool_or(coalesce(cost, input_tokens, output_tokens, seconds, glimpses) is not null)
) as digests
where runs.run_id = digests.run_id and runs.fingerprint is not null;
UPDATE alembic_version SET version_num='0018' WHERE alembic_version.version_num = '0017';
-- Running upgrade 0018 -> 0019
ALTER TABLE inspect_entries ADD COLUMN start_number INTEGER;
COMMENT ON COLUMN inspect_entries.start_number IS 'The sample''s place in the dataset, from 0, if the log lists the ids.';
ALTER TABLE inspect_entries ADD COLUMN planned_epochs INTEGER;
COMMENT ON COLUMN inspect_entries.planned_epochs IS 'How many epochs the log was to run, if it says.';
ALTER TABLE episode_folders ADD COLUMN is_starting BOOLEAN;
COMMENT ON COLUMN episode_folders.is_starting IS 'Whether it has neither a first glimpse nor an end.';
UPDATE alembic_version SET version_num='0019' WHERE alembic_version.version_num = '0018';
-- Running upgrade 0019 -> 0020
CREATE TABLE arrivals (
    arrival_id INTEGER NOT NULL,
    seen_at TIMESTAMP WITHOUT TIME ZONE NOT NULL,
    PRIMARY KEY (arrival_id)
);
COMMENT ON TABLE arrivals IS 'One row per run, cell and time at which a job found new trials.';
COMMENT ON COLUMN arrivals.arrival_id IS 'The arrival, counting from 1.';
COMMENT ON COLUMN arrivals.seen_at IS 'When the job started, in UTC.';
CREATE TABLE arrived_trials (
    trial_key BIGINT NOT NULL,
    arrival_id INTEGER NOT NULL
);
COMMENT ON TABLE arrived_trials IS 'One row per trial that any job has seen.';
COMMENT ON COLUMN arrived_trials.trial_key IS 'Digest of the trial, which stays when it is archived.';
COMMENT ON COLUMN arrived_trials.arrival_id IS 'The arrival.';
CREATE TABLE job_states (
    job VARCHAR NOT NULL,
    memory VARCHAR NOT NULL,
    PRIMARY KEY (job)
);
COMMENT ON TABLE job_states IS 'One row per job that has written a report.';
COMMENT ON COLUMN job_states.job IS 'The job file''s path from the warehouse''s folder.';
COMMENT ON COLUMN job_states.memory IS 'What it last reported, and its gates'' verdicts, as JSON.';
UPDATE alembic_version SET version_num='0020' WHERE alembic_version.version_num = '0019';
-- Running upgrade 0020 -> 0021
ALTER TABLE table_rows ADD COLUMN cached_tokens BIGINT;
COMMENT ON COLUMN table_rows.cached_tokens IS 'The input tokens that were read from a cache.';
ALTER TABLE table_rows ADD COLUMN file VARCHAR;
COMMENT ON COLUMN table_rows.file IS 'The trial''s own file, from the folder of its results.';
ALTER TABLE table_rows ADD COLUMN reason VARCHAR;
COMMENT ON COLUMN table_rows.reason IS 'Why it failed or has no outcome, if a harness says.';
ALTER TABLE table_rows ADD COLUMN scores JSON;
COMMENT ON COLUMN table_rows.scores IS 'Its score by each scorer, if a harness has several.';
ALTER TABLE runs ADD COLUMN stated_rate DOUBLE PRECISION;
COMMENT ON COLUMN runs.stated_rate IS 'The rate that its harness states.';
ALTER TABLE runs ADD COLUMN is_running BOOLEAN;
COMMENT ON COLUMN runs.is_running IS 'Whether its harness has not written all its trials.';
UPDATE alembic_version SET version_num='0021' WHERE alembic_version.version_num = '0020';
COMMIT;
