"""FlySearch's episode folders."""
