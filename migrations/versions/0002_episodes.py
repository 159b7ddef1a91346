"""Scenarios, prompts, episodes and their parts."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "episodes",
        sa.Column(
            "episode_id",
            sa.BigInteger,
            primary_key=True,
            autoincrement=False,
            comment="The episode: run_id, episode and repeat in one stable number.",
        ),
        sa.Column("run_id", sa.Integer, nullable=False, comment="The run."),
        sa.Column(
            "episode", sa.Integer, nullable=False, comment="The number in the folder's name."
        ),
        sa.Column(
            "repeat",
            sa.Integer,
            nullable=False,
            comment="The number after _r in the folder's name, else 0.",
        ),
        sa.Column("scenario_id", sa.BigInteger, nullable=False, comment="The scenario."),
        sa.Column("parameters_id", sa.BigInteger, nullable=False, comment="All its parameters."),
        sa.Column("prompt_id", sa.BigInteger, comment="The prompt, if logged."),
        sa.Column("layout", sa.String, nullable=False, comment="current, legacy or human."),
        sa.Column(
            "inferred_suite",
            sa.String,
            nullable=False,
            comment="The suite that the files point to, or unknown.",
        ),
        sa.Column(
            "inferred_version", sa.String, comment="The benchmark version, going by the prompt."
        ),
        sa.Column("inferred_agent", sa.String, comment="The agent that the files point to."),
        sa.Column(
            "saw_cheats",
            sa.Boolean,
            nullable=False,
            comment="Whether the agent's state holds the simulator's cheats.",
        ),
        sa.Column("username", sa.String, comment="The human pilot."),
        sa.Column("termination", sa.String, comment="termination.txt, in today's spelling."),
        sa.Column(
            "is_abandoned",
            sa.Boolean,
            nullable=False,
            comment="Whether the human interface marked it suspicious.",
        ),
        sa.Column(
            "is_damaged",
            sa.Boolean,
            nullable=False,
            comment="Whether a position, the replies or the ending were lost.",
        ),
        sa.Column(
            "is_whole", sa.Boolean, nullable=False, comment="Whether it was finished and undamaged."
        ),
        sa.Column(
            "box_min_x_cm",
            sa.Double,
            nullable=False,
            comment="The target's box in the world: least x.",
        ),
        sa.Column(
            "box_min_y_cm",
            sa.Double,
            nullable=False,
            comment="The target's box in the world: least y.",
        ),
        sa.Column(
            "box_min_z_cm",
            sa.Double,
            nullable=False,
            comment="The target's box in the world: least z.",
        ),
        sa.Column(
            "box_max_x_cm",
            sa.Double,
            nullable=False,
            comment="The target's box in the world: greatest x.",
        ),
        sa.Column(
            "box_max_y_cm",
            sa.Double,
            nullable=False,
            comment="The target's box in the world: greatest y.",
        ),
        sa.Column(
            "box_max_z_cm",
            sa.Double,
            nullable=False,
            comment="The target's box in the world: greatest z.",
        ),
        sa.Column(
            "end_x_m", sa.Double, nullable=False, comment="x at the last glimpse, from the target."
        ),
        sa.Column(
            "end_y_m", sa.Double, nullable=False, comment="y at the last glimpse, from the target."
        ),
        sa.Column(
            "end_z_m", sa.Double, nullable=False, comment="z at the last glimpse, from the target."
        ),
        sa.Column("glimpses", sa.Integer, nullable=False, comment="How many glimpses were logged."),
        sa.Column(
            "collisions", sa.Integer, nullable=False, comment="How many moves hit something."
        ),
        sa.Column(
            "corrections",
            sa.Integer,
            nullable=False,
            comment="How many moves the benchmark rejected.",
        ),
        sa.Column(
            "last_corrections",
            sa.Integer,
            nullable=False,
            comment="How many it rejected at the last glimpse.",
        ),
        sa.Column(
            "last_action", sa.String, comment="The last reply's action; NULL without replies."
        ),
        sa.Column("last_says_found", sa.Boolean, comment="says_found of the last reply."),
        sa.Column(
            "last_move_has_decimals",
            sa.Boolean,
            nullable=False,
            comment="Whether the last reply's move has decimals.",
        ),
        sa.Column(
            "is_last_glimpse_answered",
            sa.Boolean,
            nullable=False,
            comment="Whether the dialogue ends with a reply.",
        ),
        sa.Column("replies_file", sa.String, comment="The file that the last reply was read from."),
        sa.Column("example_image_file", sa.String, comment="The example picture of the target."),
        sa.Column(
            "flight_digest",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the scenario, prompt, path and replies.",
        ),
        sa.Column(
            "content_digest", sa.BigInteger, nullable=False, comment="Digest of all that was read."
        ),
        comment="One row per episode that can be scored. It repeats the last glimpse and "
        "reply, so that a verdict reads no other large table.",
    )
    op.create_table(
        "glimpses",
        sa.Column("episode_id", sa.BigInteger, nullable=False, comment="The episode."),
        sa.Column("glimpse", sa.Integer, nullable=False, comment="The glimpse's number, from 0."),
        sa.Column("x_m", sa.Double, nullable=False, comment="The drone's x, from the target."),
        sa.Column("y_m", sa.Double, nullable=False, comment="The drone's y, from the target."),
        sa.Column("z_m", sa.Double, nullable=False, comment="The drone's z, from the target."),
        sa.Column("image_file", sa.String, comment="The frame's file in the episode folder."),
        comment="One row per picture that the agent was shown.",
    )
    op.create_table(
        "messages",
        sa.Column("episode_id", sa.BigInteger, nullable=False, comment="The episode."),
        sa.Column(
            "position",
            sa.Integer,
            nullable=False,
            comment="The message's place in the conversation, from 0.",
        ),
        sa.Column("glimpse", sa.Integer, comment="The glimpse; NULL before the first."),
        sa.Column(
            "role",
            sa.String,
            nullable=False,
            comment="user, assistant, or another that was logged.",
        ),
        sa.Column(
            "kind",
            sa.String,
            nullable=False,
            comment="prompt, example, example_image, caption, image, altitude, collision (on "
            "the way to this glimpse), correction, reply or text.",
        ),
        sa.Column(
            "text",
            sa.String,
            info={"zstd": True},
            comment="The text; NULL for images and the prompt.",
        ),
        sa.Column(
            "action",
            sa.String,
            comment="A reply as the simulator reads it: claim, move or invalid.",
        ),
        sa.Column(
            "says_found",
            sa.Boolean,
            comment="Whether a reply has the word found anywhere; for humans, FOUND: True.",
        ),
        sa.Column("move_x_m", sa.Double, comment="The move's x, as asked for."),
        sa.Column(
            "move_y_m", sa.Double, comment="The move's y, as asked for; releases differ in sign."
        ),
        sa.Column("move_z_m", sa.Double, comment="The move's z, as asked for."),
        sa.Column("correction_kind", sa.String, comment="too_high, out_of_bounds or reckless."),
        comment="One row per message between the benchmark and the agent.",
    )
    op.create_table(
        "agent_state",
        sa.Column("episode_id", sa.BigInteger, nullable=False, comment="The episode."),
        sa.Column("key", sa.String, nullable=False, comment="The key."),
        sa.Column(
            "value", sa.JSON, info={"zstd": True}, comment="Its value, with <image> for each image."
        ),
        comment="One row per episode and key of agent_info.json, less the conversation. A "
        "human's complaints.json is under the key complaints.",
    )
    op.create_table(
        "extra_images",
        sa.Column("episode_id", sa.BigInteger, nullable=False, comment="The episode."),
        sa.Column(
            "key", sa.String, nullable=False, comment="The agent's name for the list of images."
        ),
        sa.Column("number", sa.Integer, nullable=False, comment="The image's place in that list."),
        sa.Column(
            "image_file", sa.String, nullable=False, comment="The file in the episode folder."
        ),
        comment="One row per image that an agent logged, such as annotations_3.png.",
    )
    op.create_table(
        "scenarios",
        sa.Column(
            "scenario_id",
            sa.BigInteger,
            primary_key=True,
            autoincrement=False,
            comment="Digest of environment, seed, object and start, as numbers.",
        ),
        sa.Column("environment", sa.String, nullable=False, comment="city, forest or unknown."),
        sa.Column("seed", sa.BigInteger, comment="The seed of the generated world."),
        sa.Column(
            "object_type", sa.String, nullable=False, comment="The target, such as RED_SPORT_CAR."
        ),
        sa.Column("object_x_cm", sa.Double, comment="The target's x in the world."),
        sa.Column("object_y_cm", sa.Double, comment="The target's y in the world."),
        sa.Column("object_z_cm", sa.Double, comment="The target's z in the world."),
        sa.Column("start_x_m", sa.Double, comment="The planned start's x, from the target."),
        sa.Column("start_y_m", sa.Double, comment="The planned start's y, from the target."),
        sa.Column("start_z_m", sa.Double, comment="The planned start's z, from the target."),
        comment="One row per scenario, however many runs flew it.",
    )
    op.create_table(
        "scenario_parameters",
        sa.Column(
            "parameters_id",
            sa.BigInteger,
            primary_key=True,
            autoincrement=False,
            comment="Digest of all the parameters.",
        ),
        sa.Column("scenario_id", sa.BigInteger, nullable=False, comment="The scenario."),
        sa.Column("object_name", sa.String, comment="What the agent was told to find."),
        sa.Column(
            "difficulty", sa.String, comment="The harness's difficulty setting, such as FS2."
        ),
        sa.Column("object_pitch_deg", sa.Double, comment="First angle of object_rot."),
        sa.Column("object_yaw_deg", sa.Double, comment="Second angle of object_rot."),
        sa.Column("object_roll_deg", sa.Double, comment="Third angle of object_rot."),
        sa.Column("sun_y", sa.Double, comment="The sun's rotation about y, in degrees."),
        sa.Column("sun_z", sa.Double, comment="The sun's rotation about z, in degrees."),
        sa.Column("forest_live_trees_density", sa.Double, comment="Density of live trees."),
        sa.Column("forest_dead_trees_density", sa.Double, comment="Density of dead trees."),
        sa.Column("forest_stones", sa.Double, comment="Density of stones."),
        sa.Column("forest_cliffs", sa.Double, comment="Density of cliffs."),
        sa.Column(
            "scenario_index",
            sa.BigInteger,
            comment="The parameter i. It does not identify a scenario.",
        ),
        sa.Column("throws", sa.BigInteger, comment="The parameter throws."),
        sa.Column("cansee_restarts", sa.BigInteger, comment="The parameter cansee_restarts."),
        sa.Column("is_dropped", sa.Boolean, comment="The parameter drop."),
        sa.Column(
            "is_synthetic", sa.Boolean, comment="The parameter synthetic, which our generator sets."
        ),
        sa.Column(
            "parameters",
            sa.JSON,
            nullable=False,
            info={"zstd": True},
            comment="Every parameter, as in the file.",
        ),
        comment="One row per distinct scenario_params.json. Runs can differ here on one scenario.",
    )
    op.create_table(
        "prompts",
        sa.Column(
            "prompt_id",
            sa.BigInteger,
            primary_key=True,
            autoincrement=False,
            comment="Digest of the text.",
        ),
        sa.Column(
            "template_id",
            sa.BigInteger,
            nullable=False,
            comment="Digest of the prompt's wording, less the target's name.",
        ),
        sa.Column("text", sa.String, nullable=False, info={"zstd": True}, comment="The prompt."),
        comment="One row per distinct prompt.",
    )


def downgrade() -> None:
    op.drop_table("prompts")
    op.drop_table("scenario_parameters")
    op.drop_table("scenarios")
    op.drop_table("extra_images")
    op.drop_table("agent_state")
    op.drop_table("messages")
    op.drop_table("glimpses")
    op.drop_table("episodes")
