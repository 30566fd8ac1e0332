"""The learners of "When Does Trajectory-Level Supervision Permit Efficient Offline Reinforcement
Learning?"."""
