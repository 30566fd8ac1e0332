"""The learners of "The Role of Inherent Bellman Error in Offline RL with Linear Function
Approximation"."""
