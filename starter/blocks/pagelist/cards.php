<@ ../../components/cards.php @>
